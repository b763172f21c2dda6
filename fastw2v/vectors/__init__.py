"""Vectors and models as data, and searching them."""
