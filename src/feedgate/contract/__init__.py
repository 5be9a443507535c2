"""A feed's rules: the model, and the YAML that it is written in."""
