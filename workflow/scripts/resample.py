"""Select, train and test again on each fold or redrawn sample."""

from trimrank.study.running.rule import logged
from trimrank.study.sources.stored import load_dataset
from trimrank.study.store import write_frame
from trimrank.study.votes.resample import resample

with logged(snakemake):
    dataset, experiment = load_dataset(*snakemake.input.data), snakemake.params.experiment
    write_frame(snakemake.output[0], resample(dataset, experiment, snakemake.threads))
