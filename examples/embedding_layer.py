"""Make the weights of a Keras or PyTorch embedding layer, and the padded ids that it takes.

    python examples/embedding_layer.py corpus.txt -o embedding.npz

Keras:   keras.layers.Embedding(*weights.shape, weights=[weights], mask_zero=True)
PyTorch: torch.nn.Embedding.from_pretrained(torch.from_numpy(weights), padding_idx=0)
"""

import argparse

import numpy as np

import fastw2v

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", help="English text, one document a line")
parser.add_argument("--length", type=int, default=50, help="words to keep of each document")
parser.add_argument("-o", "--output", default="embedding.npz")
args = parser.parse_args()

corpus = fastw2v.Corpus(args.corpus, tokenizer="english")
model = fastw2v.train(corpus)

# Row 0 is for padding, and row 1 stands for every word too rare to have a vector.
words = ["<pad>", "<unknown>", *model.words]
word_index = {word: row for row, word in enumerate(words)}
weights = model.embedding_matrix(word_index, unknown="mean")

ids = np.zeros((len(corpus), args.length), np.int32)
for row, tokens in zip(ids, corpus, strict=True):
    kept = tokens[: args.length]
    row[: len(kept)] = [word_index.get(token, 1) for token in kept]

np.savez(args.output, words=words, weights=weights, ids=ids)
print(f"Saved weights {weights.shape} and ids {ids.shape} to {args.output}")
