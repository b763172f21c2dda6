"""Word2vec on the C kernel."""
