"""Fast word2vec, GloVe and LSA. Start with `train` or `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Each name is imported on first use, so that `import fastw2v` and `fastw2v --help` are quick.
_HOMES = {
    "Changes": "analysis.compare",
    "Clusters": "analysis.cluster",
    "Corpus": "corpus.corpus",
    "Epoch": "vectors.run_options",
    "Evaluation": "analysis.evaluate",
    "GloveVectors": "vectors.count_models",
    "LsaVectors": "vectors.count_models",
    "Model": "vectors.model",
    "Names": "corpus.names",
    "Pipeline": "text.pipeline",
    "Settings": "vectors.settings",
    "TrainedVectors": "vectors.model",
    "Vectors": "vectors.vectors",
    "align": "analysis.alignment",
    "cluster": "analysis.cluster",
    "compare": "analysis.compare",
    "cooccurrence": "training.counts.cooccurrence",
    "evaluate": "analysis.evaluate",
    "export_projector": "analysis.projector",
    "find_names": "corpus.names",
    "kernel": "training.kernels",
    "kernels": "training.kernels",
    "load": "formats.loading",
    "plot": "analysis.plot.plot",
    "plot_loss": "analysis.plot.plot",
    "similarities": "analysis.similarities",
    "tokenize": "corpus.corpus",
    "train": "training.word2vec.train",
    "train_glove": "training.counts.glove",
    "train_lsa": "training.counts.lsa",
    "use_kernel": "training.kernels",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from fastw2v.analysis.alignment import align as align
    from fastw2v.analysis.cluster import Clusters as Clusters
    from fastw2v.analysis.cluster import cluster as cluster
    from fastw2v.analysis.compare import Changes as Changes
    from fastw2v.analysis.compare import compare as compare
    from fastw2v.analysis.evaluate import Evaluation as Evaluation
    from fastw2v.analysis.evaluate import evaluate as evaluate
    from fastw2v.analysis.plot.plot import plot as plot
    from fastw2v.analysis.plot.plot import plot_loss as plot_loss
    from fastw2v.analysis.projector import export_projector as export_projector
    from fastw2v.analysis.similarities import similarities as similarities
    from fastw2v.corpus.corpus import Corpus as Corpus
    from fastw2v.corpus.corpus import tokenize as tokenize
    from fastw2v.corpus.names import Names as Names
    from fastw2v.corpus.names import find_names as find_names
    from fastw2v.formats.loading import load as load
    from fastw2v.text.pipeline import Pipeline as Pipeline
    from fastw2v.training.counts.cooccurrence import cooccurrence as cooccurrence
    from fastw2v.training.counts.glove import train_glove as train_glove
    from fastw2v.training.counts.lsa import train_lsa as train_lsa
    from fastw2v.training.kernels import kernel as kernel
    from fastw2v.training.kernels import kernels as kernels
    from fastw2v.training.kernels import use_kernel as use_kernel
    from fastw2v.training.word2vec.train import train as train
    from fastw2v.vectors.count_models import GloveVectors as GloveVectors
    from fastw2v.vectors.count_models import LsaVectors as LsaVectors
    from fastw2v.vectors.model import Model as Model
    from fastw2v.vectors.model import TrainedVectors as TrainedVectors
    from fastw2v.vectors.run_options import Epoch as Epoch
    from fastw2v.vectors.settings import Settings as Settings
    from fastw2v.vectors.vectors import Vectors as Vectors


def __getattr__(name: str) -> Any:
    if name in ("gensim", "sklearn"):
        return import_module(f"fastw2v.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'fastw2v' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"fastw2v.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
