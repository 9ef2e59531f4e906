"""Editors patch the original bytes, so that what the model does not hold survives."""
