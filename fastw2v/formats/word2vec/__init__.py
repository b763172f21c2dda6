"""The binary and text files of word2vec, and the like of fastText (.vec) and GloVe."""
