"""Time the searches, and the training of what they find."""

from trimrank.study.running.rule import logged
from trimrank.study.sources.stored import load_dataset
from trimrank.study.store import write_frame
from trimrank.study.votes.costs import measure_costs

with logged(snakemake):
    dataset = load_dataset(*snakemake.input.data)
    write_frame(snakemake.output[0], measure_costs(dataset, snakemake.params.experiment))
