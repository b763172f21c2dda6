"""Word2vec on a Ray cluster: a replica on each worker, merged several times an epoch."""
