"""Categories and words: when two cells are the same one, and when a column is not what it was."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np

from trimrank.io._reading import Feature
from trimrank.io.cells._numbers import PLAIN_NUMBER
from trimrank.io.cells._table import MISSING

# Chinese and Japanese put no spaces between words, so there each character stands for one.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
TRUTHS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1.0", "wahr", "ja", "vrai", "oui", "sí"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0.0", "falsch", "nein", "faux", "non"], False),
}
_NO_VALUE = ("", "na", "n/a", "nan", "null", "<na>")
_is_number = re.compile(PLAIN_NUMBER).match


def category_key(value: Any) -> str:
    """One spelling for "Red" and "red ", and for 7, 7.0 and "7"."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())
    text = text.removesuffix(".") or text
    return repr(float(text)) if _is_number(text) else text


def are_truths(keys: Collection[str]) -> bool:
    """Whether the categories, but for missing ones, are ways to say yes and no."""
    present = [key for key in keys if key not in MISSING]
    return {TRUTHS.get(key) for key in present} == {True, False} or present in (
        ["true"],
        ["yes"],
        ["false"],
    )


def category_index(feature: Feature) -> dict[str, int]:
    """Each known key's position among the terms. True is also 1 and yes, and NA an empty cell."""
    index = {term: k for k, term in enumerate(feature.terms + feature.rare_terms)}
    if feature.kind != "category":
        return index
    if are_truths(index):
        said = {TRUTHS[term]: k for term, k in index.items() if term in TRUTHS}
        index = {key: said[value] for key, value in TRUTHS.items() if value in said} | index
    if blank := [key for key in _NO_VALUE if key in index]:
        # A box that is ticked or left empty.
        is_tick = are_truths(feature.terms) and "false" not in index
        noes = [key for key, value in TRUTHS.items() if is_tick and not value]
        index = dict.fromkeys([*_NO_VALUE, *noes], index[blank[0]]) | index
    return index


def truth(feature: Feature, word: str) -> float | None:
    """1 or 0 for a yes or a no, in a column whose training numbers lay from 0 to 1."""
    key = category_key(word)
    is_binary = 0 <= feature.low <= feature.high <= 1 and key not in feature.terms
    return float(TRUTHS[key]) if is_binary and key in TRUTHS else None


def holds_values(values: np.ndarray, words: np.ndarray) -> bool:
    """Whether a column is one of numbers or dates: most cells are, or they vary far more.

    "Not asked" may fill most of a column, and still it is only one word.
    """
    if len(values) > len(words):
        return True
    n_words = len(np.unique(words))
    return n_words <= 10 and len(np.unique(values)) > max(2 * n_words, 4)


def is_other_kind(feature: Feature, keys: Collection[str]) -> bool:
    """Whether new categories are codes where the training ones were words, or the reverse."""
    known = [term for term in feature.terms if term not in MISSING]
    if len(keys) < 2 or not known or not category_index(feature).keys().isdisjoint(keys):
        return False
    were, are = ({bool(_is_number(key)) for key in group} for group in (known, keys))
    return are_truths(known) or were.isdisjoint(are)


def unreadable(feature: Feature) -> str:
    """The end of a message about a cell, in a column that cannot be read."""
    example = ", ".join(f'"{term.removesuffix(".0")}"' for term in feature.terms[:3])
    wanted = (
        f"a {feature.kind}" if feature.has_values else f"one of the model's categories ({example})"
    )
    return (
        f"is not {wanted}, and nor is most of this column. Write it as in the training rows, or "
        "leave it empty if it is unknown."
    )
