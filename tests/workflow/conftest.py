import shutil

import pytest

from checkout import snakemake
from trimrank.study._layout import ROOT


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for part in ("workflow", "resources", "config", "profiles"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("raw"))
    shutil.copy(ROOT / "Snakefile", folder)
    assert f"Report: {folder / 'results/tiny/report.html'}" in snakemake(folder, "--cores", "2")
    return folder
