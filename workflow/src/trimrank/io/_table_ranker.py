"""A ranker together with the encoding of its features."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from trimrank._core.stored import (
    ListOf,
    Names,
    Part,
    Sizes,
    require,
    stored,
)
from trimrank.io._encoder import ColumnCode, encode, learn_codes
from trimrank.io._limits import listed
from trimrank.rankers._base import BaseRanker


@stored(
    "TableRanker",
    codes_=ListOf(Part(ColumnCode), "columns"),
    feature_names_in_=Names("columns"),
    ranker_=Part(BaseRanker),
)
class TableRanker(BaseEstimator):
    """Let any ranker learn from a DataFrame with text, categories, dates and missing cells.

    The encoding (docs/own-data.md) is learned in `fit`, from the training rows alone. This is the
    model that `trimrank fit` writes.

    Parameters
    ----------
    ranker : estimator

    Attributes
    ----------
    ranker_ : estimator
        The fitted copy of `ranker`.
    labels_ : array of shape (N,)
    feature_names_in_ : array of shape (d,)
        New rows need these columns, in any order and among any others.

    Examples
    --------
    >>> from trimrank import MeanOrderRanker
    >>> X = pd.DataFrame({"city": ["Ghent", "Ghent", None], "age": [31, None, 58]})
    >>> Y = pd.DataFrame({"tea": [1, 1, 2], "coffee": [2, 2, 1]})
    >>> model = TableRanker(MeanOrderRanker()).fit(X, Y)
    >>> model.predict_top(pd.DataFrame({"age": [40], "city": ["Turku"]})).tolist()
    [['tea']]
    """

    def __init__(self, ranker: Any) -> None:
        self.ranker = ranker

    def fit(self, X: Any, Y: Any) -> Self:
        """Learn from a table of shape (n, d) and ranks of shape (n, N)."""
        X = pd.DataFrame(X)
        codes = learn_codes(X)
        ranker = clone(self.ranker)
        ranker.fit(encode(codes, X), Y)
        self.codes_, self.ranker_ = codes, ranker
        self.feature_names_in_ = np.array([code.name for code in codes], dtype=object)
        return self

    @property
    def labels_(self) -> np.ndarray:
        return self.ranker_.labels_

    def predict(self, X: Any) -> np.ndarray:
        """Integer ranks 1..N of shape (n, N), with columns as in `labels_`."""
        numbers = self.encode(X)
        return self.ranker_.predict(numbers)

    @available_if(lambda self: hasattr(self.ranker, "predict_scores"))
    def predict_scores(self, X: Any) -> np.ndarray:
        """Scores of shape (n, N); higher is better."""
        numbers = self.encode(X)
        return self.ranker_.predict_scores(numbers)

    def predict_top(self, X: Any, k: int = 1) -> np.ndarray:
        """The best `k` labels of each object, of shape (n, min(k, N))."""
        numbers = self.encode(X)
        return self.ranker_.predict_top(numbers, k)

    def score(self, X: Any, Y: Any) -> float:
        """Mean Spearman correlation between `Y` and the prediction."""
        numbers = self.encode(X)
        return self.ranker_.score(numbers, Y)

    @property
    def encoded_columns_(self) -> dict[str, slice]:
        """Where each column of the table lies among those of `encode`; unused ones are empty."""
        ends = np.cumsum([code.width for code in self.codes_]).tolist()
        return {c.name: slice(end - c.width, end) for c, end in zip(self.codes_, ends, strict=True)}

    def encode(self, X: Any) -> np.ndarray:
        """The numbers that `ranker_` sees."""
        check_is_fitted(self)
        X, names = pd.DataFrame(X).rename(columns=str), self.feature_names_in_.tolist()
        if absent := [name for name in names if name not in X]:
            raise ValueError(
                f"X lacks the columns {listed(absent)}, which the model was fitted on."
            )
        return encode(self.codes_, X[names])

    def _check_stored(self, sizes: Sizes) -> None:
        width = max(sum(code.width for code in self.codes_), 1)
        require(getattr(self.ranker_, "n_features_in_", 0) == width, "does not fit its ranker")
