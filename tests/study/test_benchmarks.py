"""The benchmarks at a tiny size: what they report, never how long they take."""

from functools import partial

import numpy as np
import pytest

from trimrank.datasets import make_omib, make_sparse
from trimrank.study.benchmarks import comparators, full_rpc, selection, threads, trimming
from trimrank.study.present.speed import as_measured
from trimrank.study.sources.stored import OwnData, save_dataset
from trimrank.trees import ExtraTrees

MOVIES, OMIB = make_sparse(80, n_labels=12, n_ranked=6), make_omib(120)
SIZES = {"movielens": 60, "omib": 80}


@pytest.fixture
def files(tmp_path):
    for name, data in ("movies", MOVIES), ("omib", OMIB):
        save_dataset(tmp_path / f"{name}.npz", data)
    return tmp_path / "movies.npz", tmp_path / "omib.npz"


def test_trimming_is_scored_on_held_out_rows_beside_full_rpc(monkeypatch):
    monkeypatch.setattr(trimming, "_TESTED", 30)
    X = np.column_stack([OMIB.X[:, :6], np.where(np.arange(120) % 3, 1, np.nan)])
    table = trimming.measure([OwnData("grid", X, OMIB.Y, [], groups=np.arange(120) // 2)], 0, 1)
    row = table.iloc[0]
    assert (len(as_measured(table)), row["Data"], row["Labels"]) == (1, "grid", 10)
    assert 0 < row["Full RPC"] < row["Prior"]
    kept = row["Prior"] - row["Share of the lead"] * (row["Prior"] - row["Full RPC"])
    assert kept == pytest.approx(row["TrimmedRanker"])


def test_threads_are_compared_with_one(monkeypatch):
    monkeypatch.setattr(threads, "_EDA_PAIRS", 5)
    table = threads.measure(MOVIES, OMIB[:30], 0, 2)
    assert table["Threads"].tolist() == [2] * 4
    np.testing.assert_allclose(table["Gain"] * table["All threads, s"], table["One thread, s"])


def test_our_votes_are_another_seed_of_the_peers(files, monkeypatch):
    monkeypatch.setattr(comparators, "ExtraTrees", partial(ExtraTrees, 4))
    ratios = comparators.measure(*files, SIZES, 0, 1)["Vote difference over its seeds'"]
    assert ratios[:3].between(0.5, 2).all()


def test_full_rpc_and_the_searches_run(files):
    assert full_rpc.measure(files[0], SIZES, 0, 1)["Pairs"].item() == 66
    assert selection.measure(files[0], SIZES, [5], 0, 1)["Threads"].tolist() == [1, 1]
