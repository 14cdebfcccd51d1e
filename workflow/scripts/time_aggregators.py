"""Time the aggregators, on LOLIB's files or on random matrices."""

from pathlib import Path

from trimrank.study.evaluate.aggregators import time_lolib, time_random
from trimrank.study.running.rule import logged
from trimrank.study.store import write_frame

with logged(snakemake):
    task, files = snakemake.params.experiment, [*map(Path, snakemake.input.files)]
    write_frame(snakemake.output[0], time_lolib(files, *task) if files else time_random(task))
