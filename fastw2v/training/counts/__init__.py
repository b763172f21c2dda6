"""GloVe and LSA, from counts of word pairs."""
