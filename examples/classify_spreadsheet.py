"""Learn to label a spreadsheet's texts, and measure the accuracy on rows held back.

python examples/classify_spreadsheet.py news.xlsx --text Short --label Topic
"""

import argparse

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fastw2v.sklearn import Word2VecVectorizer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", help="an .xlsx file, or a .csv file in UTF-8")
parser.add_argument("--text", required=True, help="the column of texts")
parser.add_argument("--label", required=True, help="the column of labels")
parser.add_argument("--tokenizer", default="english", help="jieba, for Chinese")
args = parser.parse_args()

read = pd.read_excel if args.table.lower().endswith(".xlsx") else pd.read_csv
table = read(args.table).dropna(subset=args.label)
seen, unseen = train_test_split(table, stratify=table[args.label], random_state=1)

# Inside a pipeline, the word vectors never learn from the rows that score them.
classifier = make_pipeline(
    Word2VecVectorizer(tokenizer=args.tokenizer),
    StandardScaler(),
    LogisticRegression(max_iter=1000),
)
search = GridSearchCV(classifier, {"word2vecvectorizer__weighting": ["mean", "tfidf"]}, cv=3)
search.fit(seen[args.text], seen[args.label])
print(f"Best settings: {search.best_params_}")
print(f"Accuracy: {search.score(unseen[args.text], unseen[args.label]):.3f}")
