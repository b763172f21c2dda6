"""fastText's `.bin` files."""
