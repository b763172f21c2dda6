"""Group a novel's characters, and draw a map of them.

python examples/novel_characters.py novel.txt -k 4 -o characters.png
"""

import argparse

import fastw2v

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("novel", help="a text file, or a folder of them")
parser.add_argument("names", nargs="?", default="auto", help="a names file; by default, found")
parser.add_argument("-k", type=int, help="the number of groups; by default it is chosen")
parser.add_argument("-o", "--output", default="characters.png", help=".png, .svg or .html")
args = parser.parse_args()

model = fastw2v.train(args.novel, names=args.names)
clusters = fastw2v.cluster(model, args.names, k=args.k)
print(clusters)
fastw2v.plot(model, clusters, args.output)
