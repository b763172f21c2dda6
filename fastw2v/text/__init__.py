"""From sources to tokens."""
