import csv
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import rankdata

from trimrank._core.errors import InputError
from trimrank.datasets import MANY_LABEL_SETS, TIED_SETS, load_many_labels, load_tied

ROOT = Path(__file__).parents[2]


def test_an_election_is_joined_by_id_and_ranked_by_votes(tmp_path):
    folder = tmp_path / "dutch-election"
    folder.mkdir()
    (folder / "dutch_demographics.csv").write_text("gm,gemeente,pop\nC,c,3\nB,b,\nA,a,1\n")
    votes = "gm,party,votes\nA,x,1\nA,y,9\nA,z,5\nB,x,7\nB,z,3\nC,x,5\nC,y,5\nD,x,1\nD,y,2\n"
    (folder / "dutch_elections_2023.csv").write_text(votes)
    data = load_many_labels(tmp_path, "dutch-election")
    np.testing.assert_array_equal(data.Y.to_ranks(), [[3, 1, 2], [1, np.nan, 2]])
    np.testing.assert_array_equal(data.X, [[1], [np.nan]])
    (folder / "dutch_elections_2023.csv").write_text(votes.replace("party", "list"))
    with pytest.raises(InputError, match=r"dutch_elections_2023\.csv.*party"):
        load_many_labels(tmp_path, "dutch-election")


def test_equal_ranks_tie_and_objects_without_a_preference_are_dropped(tmp_path):
    (tmp_path / "plr").mkdir()
    (tmp_path / "plr/iris.csv").write_text("A1,L1,L2,L3\n0.5,1,1,1\n0.7,2,1,2\n")
    data = load_tied(tmp_path, "iris")
    assert (data.X.tolist(), data.Y.to_ranks().tolist()) == ([[0.7]], [[2.5, 1, 2.5]])


def test_every_set_has_its_addresses():
    with (ROOT / "resources/raw-data.csv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    assert {row["source"] for row in rows} >= set(MANY_LABEL_SETS)
    assert {row["file"] for row in rows} >= {f"plr/{name}.csv" for name in TIED_SETS}


@pytest.mark.parametrize("name", MANY_LABEL_SETS)
def test_a_real_set_is_as_documented_and_ranked_by_its_scores(raw_data, name):
    data = load_many_labels(raw_data, name)
    row = f"| `{name}` | {len(data)} | {data.X.shape[1]} | {data.Y.n_labels} |"
    assert row in (ROOT / "docs/data.md").read_text(encoding="utf-8")
    losses = -data.scores if data.higher_is_better else data.scores
    np.testing.assert_array_equal(data.Y.to_ranks(), rankdata(losses, axis=1, nan_policy="omit"))


def test_near_copies_share_a_group(raw_data):
    data = load_many_labels(raw_data, "oboe")
    group = dict(zip(data.ids, data.groups, strict=True))
    assert group["61"] == group["969"] != group["187"]  # Iris, its two-class copy, and wine.


def test_all_sets_with_ties_load(raw_data):
    shapes = {name: load_tied(raw_data, name).Y.shape for name in TIED_SETS}
    assert (len(shapes), shapes["letter"], shapes["breast"]) == (15, (20000, 26), (106, 6))
