"""Vector files: reading any of them, and writing them safely."""
