"""A string becomes tokens."""
