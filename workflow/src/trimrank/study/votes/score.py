"""The evaluate stage: one row of scores per test."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from trimrank.rankings._borda import default_order
from trimrank.rankings._pairs import PairIndex, encode_pairs
from trimrank.rankings._rankings import Rankings
from trimrank.study.sources.stored import load_dataset
from trimrank.study.votes.pair_votes import Ballots, load_ballots
from trimrank.study.votes.scorer import Examiner
from trimrank.study.votes.selections import Selection, load_selections
from trimrank.trees._tally import HARD, SOFT

_MODES = {"soft": SOFT, "hard": HARD}


def evaluate(
    dataset: str,
    data: Path,
    test_from: int,
    pairs: list[Path],
    votes: list[Path],
    tie_orders: list[str],
) -> pd.DataFrame:
    """The job: every selected set under every kept ballot, or under perfect models without any."""
    Y = load_dataset(data).Y
    training, examiner = Y[:test_from], Examiner(Y[test_from:])
    selections = [selection for path in pairs for selection in load_selections(path)]
    ballots: Iterable[Ballots] = (kept for path in votes for kept in load_ballots(path, True))
    ballots = ballots if votes else [examiner.perfect_ballots(training)]
    return score_sets(examiner, training, ballots, selections, tie_orders).assign(dataset=dataset)


def score_sets(
    examiner: Examiner,
    training: Rankings,
    all_ballots: Iterable[Ballots],
    selections: list[Selection],
    tie_orders: list[str],
) -> pd.DataFrame:
    """Test the selections, and beside them full RPC on the same candidates and the mean order."""
    rows = []
    for ballots in all_ballots:
        used = training[: ballots.setting["train_size"]]
        orders = {ties: priorities(used, ties) for ties in (*tie_orders, "mean")}
        matching = [found for found in selections if found.setting["train_size"] == len(used)]
        for columns, totals in tqdm(_tests(examiner, used, ballots, matching), mininterval=10):
            for voting, ties in product(_MODES, tie_orders):
                order = orders["mean" if columns["selector"] == "mean_order" else ties]
                score = examiner.score(totals[_MODES[voting]], order)
                setting = {**ballots.setting, **columns, "voting": voting, "tie_order": ties}
                rows.append({**setting, "score": score})
    return pd.DataFrame(rows)


def evaluate_grid(
    dataset: str, data: Path, test_from: int, seed: int, votes: list[Path]
) -> pd.DataFrame:
    """The job: full RPC under every setting of the trees, ties by reverse label order."""
    Y = load_dataset(data).Y
    examiner, order = Examiner(Y[test_from:]), priorities(Y, "reverse_label")
    return pd.DataFrame(
        {
            **ballots.setting,
            "voting": voting,
            "score": examiner.score(ballots.totals[mode], order),
        }
        for path in votes
        for ballots in load_ballots(path, with_votes=False)
        for voting, mode in _MODES.items()
    ).assign(dataset=dataset, selector="full", min_support=1, tie_order="reverse_label", seed=seed)


def priorities(training: Rankings, tie_order: str) -> np.ndarray:
    """For `Examiner.score`: each label's standing in ties."""
    return np.argsort(default_order(training, tie_order)[::-1])


def _tests(
    examiner: Examiner, training: Rankings, ballots: Ballots, selections: list[Selection]
) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    """The columns and the totals of each test."""
    for selection in selections:
        for repeat, codes in enumerate(selection.codes):
            seed, train_score = selection.seeds[repeat], selection.train_scores[repeat]
            run = {"repeat": repeat, "seed": seed, "train_score": train_score}
            yield selection.setting | run, examiner.totals(ballots, codes)

    searches = {
        (found.setting["min_support"], found.setting["selection_ties"]) for found in selections
    }
    for min_support, ties in sorted(searches):
        codes, totals = ballots.codes, ballots.totals
        if min_support != 1:
            codes = encode_pairs(PairIndex(training).candidates(min_support)[0], training.n_labels)
            totals = examiner.totals(ballots, codes)
        common = {"min_support": min_support, "selection_ties": ties, "repeat": 0, "seed": 0}
        yield {**common, "selector": "full", "n_pairs": len(codes)}, totals
        yield {**common, "selector": "mean_order", "n_pairs": 0}, np.zeros_like(totals)
