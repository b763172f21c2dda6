"""Bytes: opening, decoding, tables, atomic writes and the container."""
