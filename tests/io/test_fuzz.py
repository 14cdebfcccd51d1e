"""Whatever a file holds, reading gives usable data or a `DataError`. FUZZ=20000 looks harder."""

import os
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trimrank import MeanOrderRanker
from trimrank.io import DataError, TableRanker, load, read, save
from trimrank.io._encoder import encode
from trimrank.io._learn import learn_codes

fuzz = settings(max_examples=int(os.environ.get("FUZZ", 60)))
SAMPLES = [
    "id,age,town,a,b,c\nx,1.5,Ghent,1,2,3\ny,,Turku,2,,1\nz,7,Ghent,1,1,3\n",
    "A1;L1;L2\n0,5;1;2\n1,25;2;1\n",
    'day,order\n2020-01-02,a > b = c\n2021-03-04,"""x>y"" > a"\n,b>a\n',
    "user,item,rating\n1,a,5\n1,b,3\n2,a,1\n",
    "user\twinner\tloser\tweight\n1\ta\tb\t2\n2\tb\ta\t1\n",
    "x,rank 1,rank 2\n1,a,b\n2,b,a\n",
    "# DATA TYPE: toi\n# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n2: {1,2}\n1: 2,1\n",
]
PIECES = st.sampled_from(
    [
        *",;\t|\n\r\"' >=<{}:#.-01\0é寿²٣\ufeff",
        "",
        "NA",
        "1e999",
        "inf",
        "1,234",
        "9" * 30,
        "id",
        "L1",
    ]
) | st.text(max_size=3)
OPTIONS = st.dictionaries(
    st.sampled_from(["shape", "labels", "columns", "best", "zero", "unranked", "id", "other"]),
    st.integers(0, 11),
    max_size=2,
)
CHOICES = {
    "shape": ["ranks", "orders", "long", "pairs"],
    "labels": ["*", "a:c", "L*", "order", "1,2", "["],
    "columns": ["*", "user,item,rating", "winner,loser"],
    "best": ["low", "high"],
    "zero": ["best", "missing"],
    "unranked": ["last"],
    "id": ["id", "user", "a"],
    "other": [
        ("header_row", 0), ("header_row", 2), ("separator", ","), ("delimiter", " "),
        ("decimal", "comma"), ("encoding", "utf-16"), ("encoding", "hex"), ("ignore", "*"),
        ("categorical", "*"), ("features_sheet", "x"), ("delimiter", "d"), ("encoding", "idna"),
    ],
}  # fmt: skip


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "file"


def edits(pieces):
    return st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 6), pieces), max_size=4)


def edited(content, changes):
    for start, length, piece in changes:
        start %= len(content) + 1
        content = content[:start] + piece + content[start + length :]
    return content


def check(path, content, **options):
    path.write_bytes(content)
    with suppress(DataError):
        data = read(path, **options)
        assert len(data.X) == len(data.Y) > 0
        assert np.isfinite(encode(learn_codes(data.X), data.X)).all()


@fuzz
@given(st.sampled_from(SAMPLES), edits(PIECES), OPTIONS, st.sampled_from(["utf-8", "utf-16"]))
def test_edited_text(path, sample, changes, picks, encoding):
    chosen = {name: CHOICES[name][k % len(CHOICES[name])] for name, k in picks.items()}
    options = dict(value if name == "other" else (name, value) for name, value in chosen.items())
    check(path, edited(sample, changes).encode(encoding), **options)


@fuzz
@given(st.binary(max_size=40) | st.lists(PIECES, max_size=25).map(lambda p: "".join(p).encode()))
def test_noise(path, content):
    check(path, content)


@pytest.fixture(scope="module")
def binaries(path):
    frame = pd.DataFrame({"A1": ["a", "a"], "L1": [1, 2], "L2": [2, 1]})
    frame.to_parquet(path.with_suffix(".parquet"))
    frame.to_excel(path.with_suffix(".xlsx"))
    model = TableRanker(MeanOrderRanker()).fit(frame[["A1"]], frame[["L1", "L2"]])
    save(model, path.with_suffix(".model"))
    return {
        kind: path.with_suffix(f".{kind}").read_bytes() for kind in ("parquet", "xlsx", "model")
    }


@fuzz
@given(st.sampled_from(["parquet", "xlsx", "model"]), st.integers(0, 10_000), st.binary(max_size=3))
def test_damaged_binaries(path, binaries, kind, start, piece):
    content = edited(binaries[kind], [(start, len(piece) or 10_000, piece)])
    if kind != "model":
        check(path, content)
        return
    path.write_bytes(content)
    with suppress(DataError):
        assert load(path).predict(pd.DataFrame({"A1": ["b"]})).tolist() == [[1, 2]]
