import dataclasses
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

from studies import results_of
from trimrank._core.errors import InputError
from trimrank.cli import main
from trimrank.io import read
from trimrank.io._options import ReadOptions
from trimrank.study._layout import ROOT
from trimrank.study.plan import Plan
from trimrank.study.planning.config import _schema
from trimrank.study.planning.experiments import OwnTable
from trimrank.study.present.own.significance import paired_tests
from trimrank.study.running.in_process import build_page
from trimrank.study.sources.own_table import read_table
from trimrank.study.sources.stored import load_own, save_own

AWKWARD = ["=1+1", "<script>", "a_b & 50%", "$x$", "NA", "寿司"]
MEAN = {"class": "trimrank.MeanOrderRanker"}
# It reads the flag for "red", and so is always right.
MINE = """
import numpy as np
from own_helper import STEP

class Oracle:
    def __init__(self, n_pairs=0):
        self.n_pairs = n_pairs

    def fit(self, X, Y):
        self.ranks = np.array([Y[X[:, STEP] == flag][0] for flag in (0, 1)])

    def predict(self, X):
        return self.ranks[X[:, STEP].astype(int)]
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    rows = [
        f"{'red' if k % 3 else 'blue'},{' > '.join(AWKWARD[:: 1 if k % 3 else -1])}\n"
        for k in range(30)
    ]
    Path("my data.csv").write_text("colour,order\n" + "".join(rows), encoding="utf-8")
    Path("own_method.py").write_text(MINE)
    Path("own_helper.py").write_text("STEP = 1\n")


def plan(folder="results/s", **changes):
    section = {
        "datasets": {"<script>": {"file": "my data.csv"}},
        "methods": {"NA": MEAN, "=$x$": {"class": "own_method.Oracle"}},
        "folds": 3,
        "curve": False,
    }
    return Plan({"study": "s", "own": section | changes}, folder=folder)


def scores(study):
    rows = results_of(study, *(path for path in study.jobs if "scores/own" in path))
    return rows.sort_values(["method", "repeat", "fold"], ignore_index=True)


@pytest.mark.filterwarnings("error:Glyph")
def test_a_whole_study_keeps_names_as_text():
    datasets = {name: {"file": "my data.csv"} for name in ("<script>", "寿司")}
    curve = {"pairs": [2, 99], "methods": {"_mine": {"class": "own_method.Oracle"}}}
    study = plan(datasets=datasets, curve=curve)
    build_page(study)

    def table(number):
        return pd.read_csv(f"results/s/tables/table-O.{number}.csv", keep_default_na=False)

    assert table(1)["Method"].tolist() == ["'=$x$", "NA"] * 2
    assert table(1)["Spearman correlation"].round(3).tolist() == [1, 0.333] * 2
    assert table(3)[["Wins", "Losses"]].to_numpy().tolist() == [[2, 0]]
    assert table(4)["Comparators"].tolist() == [2, 15] * 2
    assert table(6)["Label"].tolist()[:6] == ["'=1+1", *AWKWARD[1:]]
    page = Path("results/s/report.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    for text in ["=1+1", "&lt;script&gt;", "a_b &amp; 50%", "$x$", "NA", "寿司"]:
        assert f"<td>{text}</td>" in page
    assert r"a\_b \& 50\%" in Path("results/s/tables/table-O.6.tex").read_text(encoding="utf-8")


def test_shards_do_not_change_the_scores():
    pd.testing.assert_frame_equal(scores(plan()), scores(plan("sharded", shards=2)))


def test_additions_leave_the_old_jobs_as_they_were():
    old = plan(methods={"NA": MEAN})
    new = plan(datasets={"first": {"file": "my data.csv"}, "<script>": {"file": "my data.csv"}})
    assert old.jobs.items() <= new.jobs.items()
    watching = [job for job in new.jobs.values() if Path("own_helper.py") in job.needs]
    assert [job.experiment.methods[0].name for job in watching] == ["=$x$"] * 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"datasets": {"a": {"file": "absent.csv"}}}, "there is no file absent.csv"),
        ({"datasets": {"a": {"file": "my data.csv", "shap": "ranks"}}}, 'Did you mean "shape"'),
        ({"methods": {"a": {"class": "own_method.Absent"}}}, "Cannot import"),
        ({"methods": {"a": {"class": "pathlib.Path"}}}, "needs fit"),
        ({"methods": {"a": MEAN | {"params": {"depth": 1}}}}, 'Method "a" on .*depth'),
        ({"datasets": {"a": {"shape": "ranks"}}}, "give it a file"),
        ({"curve": {"methods": {"a": MEAN}}}, "must take n_pairs"),
    ],
)
def test_mistakes_are_explained(changes, message):
    with pytest.raises(InputError, match=message):
        scores(plan(**changes))


def test_the_artifact_keeps_preferences_and_every_kind_of_feature():
    Path("pairs.csv").write_text("user,winner,loser\n1,a,b\n2,b,c\n3,a,c\n")
    Path("users.csv").write_text(
        "user,town,age,zip,size\n1,Ghent,3,7,1\n2,,,8,2\n3,Turku,5,7,big\n"
    )
    table = OwnTable("d", {"categorical": "zip"})
    save_own("d.npz", read_table(table, ["pairs.csv", "users.csv"], Path()))
    stored, data = (
        load_own(Path("d.npz")),
        read("pairs.csv", features="users.csv", categorical="zip"),
    )
    pd.testing.assert_frame_equal(stored.X, data.X.reset_index(drop=True))
    np.testing.assert_array_equal(stored.Y.to_matrices(), data.Y.to_matrices())


def test_paired_test_is_the_corrected_t_test():
    losses = np.array([[0.2, 0.3, 0.25, 0.22], [0.3, 0.33, 0.4, 0.31]])
    rows = pd.DataFrame({"method": np.repeat(["a", "b"], 4), "fold": [0, 1, 2, 3] * 2})
    rows = rows.assign(dataset="d", repeat=0, n_train=30, n_test=10, rank_loss=losses.ravel())
    result = paired_tests(rows, "rank_loss").iloc[0]
    t = stats.ttest_rel(losses[1], losses[0]).statistic / np.sqrt(1 + 4 / 3)
    assert (result["Method"], result["Lead"]) == ("a", pytest.approx(0.0925))
    assert result["p"] == pytest.approx(2 * stats.t.sf(t, 3))


def test_init_and_the_shipped_config_make_valid_studies():
    assert main(["init", "my data.csv", "--unranked", "last", "--labels", "order"]) == 0
    config = yaml.safe_load(Path("study.yaml").read_text(encoding="utf-8"))
    options = Plan(config).config["own"]["datasets"]["my data"]
    assert options == {"file": "my data.csv", "labels": ["order"], "unranked": "last"}
    shipped = Plan(yaml.safe_load((ROOT / "config/own.yaml").read_text(encoding="utf-8")))
    example = str(ROOT / "config/example/my_ranker.py")
    assert any(Path(example) in job.needs for job in shipped.jobs.values())


def test_the_schema_and_the_manual_list_every_reading_option():
    names = {option.name for option in dataclasses.fields(ReadOptions)}
    assert set(_schema("own")["$defs"]["dataset"]["properties"]) == names - {"keep"} | {
        "file",
        "source",
        "groups",
        "folds",
    }
    manual = (ROOT / "docs/own-data.md").read_text(encoding="utf-8")
    assert all(f"`--{name.replace('_', '-')} " in manual for name in names)
