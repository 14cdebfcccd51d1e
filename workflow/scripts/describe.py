"""Sizes of a data set, and the scores of its constant orders."""

from trimrank.study.running.rule import logged
from trimrank.study.sources.describe import describe
from trimrank.study.sources.stored import load_dataset
from trimrank.study.store import write_frame

with logged(snakemake):
    dataset = load_dataset(*snakemake.input.data)
    write_frame(snakemake.output[0], describe(dataset, snakemake.params.experiment))
