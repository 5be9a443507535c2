"""Contracts in other standards, read as feedgate's and written back. What has no equivalent is named."""
