"""Running the real workflow, on a copy of the checkout whose files can be edited."""

import os
import shutil
import subprocess
import sys

import yaml

DATA = {"source": "sparse", "options": {"n_objects": 80, "n_labels": 12, "n_ranked": 5}}
DATA |= {"train_size": 60, "n_pairs": [4, 8], "selectors": ["rgs"]}
CONFIG = {"study": "tiny", "repeats": 2, "trimming": {"n_trees": 5, "datasets": {"toy": DATA}}}


def snakemake(folder, *arguments, config=CONFIG, fails=False, source=None):
    (folder / "tiny.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", *arguments, "--configfile", "tiny.yaml"]
    environment = os.environ | {"PYTHONPATH": str((source or folder) / "workflow/src")}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert (done.returncode != 0) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr


def copy_of(folder, target):
    """Without Snakemake's records, which name the old folder and would make every job run again."""
    return shutil.copytree(folder, target, ignore=shutil.ignore_patterns(".snakemake"))
