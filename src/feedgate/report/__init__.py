"""An outcome in words and pictures, for a sender who has never seen feedgate."""
