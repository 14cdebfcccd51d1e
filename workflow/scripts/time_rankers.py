"""Fit, score and time rankers on one thread."""

from trimrank.study.evaluate.held_out import hold_out
from trimrank.study.evaluate.loop import evaluate
from trimrank.study.planning.config import raw_folder
from trimrank.study.running.rule import logged
from trimrank.study.store import write_frame

with logged(snakemake):
    fits = hold_out(snakemake.params.experiment, raw_folder(snakemake.config)[0])
    write_frame(snakemake.output[0], evaluate(fits, with_times=True))
