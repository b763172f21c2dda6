"""Sources become a `Corpus` of word ids."""
