"""The select stage: repeated searches for sets of pairs, from the training rankings alone."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from trimrank._core.seeds import derive_seed
from trimrank.rankings._pairs import PairIndex, encode_pairs
from trimrank.rankings._rankings import Rankings
from trimrank.selection._base import BaseSelector, Problem
from trimrank.selection._eda import EDASelector
from trimrank.selection._greedy import GreedySelector
from trimrank.selection._proxy import proxy_score
from trimrank.selection._random import RandomSelector
from trimrank.selection._randomized_greedy import RandomizedGreedySelector
from trimrank.selection._support import SupportSelector
from trimrank.study.sources.stored import load_dataset
from trimrank.study.votes.selections import Selection, pack_selections

_SELECTORS: dict[str, tuple[type[BaseSelector], dict[str, Any]]] = {
    "pr": (RandomSelector, {}),
    "pr_free": (RandomSelector, {"full_coverage": False}),
    "eda": (EDASelector, {}),
    "egs": (GreedySelector, {}),
    "egs_two": (GreedySelector, {"n_swaps": 2}),
    "rgs": (RandomizedGreedySelector, {}),
    "rgs_long": (RandomizedGreedySelector, {}),
    "support": (SupportSelector, {}),
}


def select(data: Path, train_sizes: list[int], **search: Any) -> dict[str, Any]:
    """The job: `select_sets` on the first objects of the data, at each of `train_sizes`."""
    Y = load_dataset(data).Y
    return pack_selections(
        found for size in train_sizes for found in select_sets(Y[:size], **search)
    )


def select_sets(
    Y: Rankings,
    *,
    dataset: str,
    selector: str,
    min_support: int,
    selection_ties: str,
    options: dict[str, Any],
    n_pairs: list[int],
    repeats: int,
    seed: int,
) -> Iterator[Selection]:
    """For each T, one set per repeat. A repeat's seed does not depend on how many there are."""
    problem = Problem(Y, PairIndex(Y).candidates(min_support)[0])
    common = {"selector": selector, "min_support": min_support, "selection_ties": selection_ties}
    progress = tqdm(desc=f"{len(Y)} objects", total=len(n_pairs) * repeats, mininterval=10)
    for size in n_pairs:
        setting = {**common, "train_size": len(Y), "n_pairs": size}
        seeds = [derive_seed(seed, dataset, setting, repeat) for repeat in range(repeats)]
        codes, scores = [], []
        for own_seed in seeds:
            pairs = new_selector(selector, size, selection_ties, own_seed, options)._solve(problem)
            codes.append(encode_pairs(pairs, Y.n_labels).astype(np.min_scalar_type(Y.n_labels**2)))
            scores.append(proxy_score(problem.proxy(selection_ties), pairs))
            progress.update()
        yield Selection(setting, seeds, scores, np.array(codes))
    progress.close()


def new_selector(
    name: str, n_pairs: int, ties: str, seed: int, options: dict[str, Any]
) -> BaseSelector:
    """The selector that the scores call `name`."""
    kind, fixed = _SELECTORS[name]
    selector = kind(**{"n_pairs": n_pairs, **fixed, **options})
    common = {"tie_order": ties, "random_state": seed}
    return selector.set_params(**{k: v for k, v in common.items() if k in selector.get_params()})
