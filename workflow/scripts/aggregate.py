"""Score the aggregators, on LOLIB's files or on random matrices."""

from pathlib import Path

from trimrank.study.evaluate.aggregators import score_lolib, score_random
from trimrank.study.running.rule import logged
from trimrank.study.store import write_frame

with logged(snakemake):
    task, files = snakemake.params.experiment, [*map(Path, snakemake.input.files)]
    write_frame(snakemake.output[0], score_lolib(files, *task) if files else score_random(task))
