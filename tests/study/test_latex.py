"""Every kind of table goes through pdflatex, on A4 with the class's own narrow text."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from redrawing import published_tables
from trimrank.study.present.formats import write_table
from trimrank.study.present.sheet import for_readers

pytestmark = pytest.mark.skipif(
    not shutil.which("pdflatex"),
    reason="pdflatex is not installed (Debian: texlive-latex-recommended)",
)


def faults(tables, folder, points=10):
    """The errors, missing letters and overfull boxes of each table."""
    body = "".join(f"\\typeout{{TABLE {path.name}}}\n{path.read_text('utf-8')}" for path in tables)
    start = rf"\documentclass[a4paper,{points}pt]{{article}}\usepackage{{longtable,booktabs}}"
    Path(folder, "all.tex").write_text(rf"{start}\begin{{document}}{body}\end{{document}}", "utf-8")
    # The second run aligns the columns of a table that is set in pieces.
    for _ in range(2):
        subprocess.run(
            ["pdflatex", "-interaction=batchmode", "-draftmode", "all"],
            cwd=folder,
            capture_output=True,
        )
    _, *logs = Path(folder, "all.log").read_text("latin-1").split("\nTABLE ")
    assert len(logs) == len(tables)
    found = {
        log.split()[0]: re.findall(r"^(?:!|Overfull|Missing char).*", log, re.M) for log in logs
    }
    return {name: lines for name, lines in found.items() if lines}


@pytest.mark.parametrize("study", ["thesis", "poster", "beyond", "speed"])
def test_every_published_table_compiles_and_fits(study, tmp_path):
    tables = [*published_tables(study).glob("*.tex")]
    assert len(tables) >= 6
    assert faults(tables, tmp_path) == {}


@pytest.mark.parametrize("points", [10, 12])
def test_a_users_names_and_any_width_compile_and_fit(tmp_path, points):
    letters = "".join(map(chr, [*range(1, 0x250), *range(0x370, 0x400)]))
    names = [
        letters,
        "寿司 🍣 Борщ",
        "W" * 300,
        r"\input{x} [a] *b --c",
        "M@%& " * 40,
        "[first",
        "",
    ]
    wide = pd.DataFrame(np.full((3, 40), -1234.5), columns=[f"Method_{k} χ²" for k in range(40)])
    tables = {
        "names": for_readers(
            pd.DataFrame({"Label": names, names[2]: names, "Score": -0.5}), *names
        ),
        "titles": for_readers(pd.DataFrame({"Data": names[1:], "Score": 1}), split_by=["Data"]),
        "wide": wide,
        "texts": pd.DataFrame({f"Column {k}": names[1:] for k in range(9)}),
        "long": pd.DataFrame({"Label": ["a label of some length " * 5] * 300, "Score": 0.5}),
    }
    for name, table in tables.items():
        write_table(
            lambda table=table: table, [str(tmp_path / f"{name}.tex")], "Table", letters, ""
        )
    assert faults([tmp_path / f"{name}.tex" for name in tables], tmp_path, points) == {}


def test_a_table_that_does_not_fit_is_noticed(tmp_path):
    (tmp_path / "bad.tex").write_text(
        rf"\begin{{longtable}}{{l}}{'wide ' * 40}χ\\\end{{longtable}}", "utf-8"
    )
    found = " ".join(faults([tmp_path / "bad.tex"], tmp_path)["bad.tex"])
    assert "Overfull" in found and "Unicode character" in found
