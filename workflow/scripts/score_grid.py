"""Test full RPC under every setting of the trees."""

from trimrank.study.running.rule import logged
from trimrank.study.sources.stored import load_dataset
from trimrank.study.store import write_frame
from trimrank.study.votes.pair_votes import load_votes
from trimrank.study.votes.score import score_grid

with logged(snakemake):
    Y = load_dataset(*snakemake.input.data).Y
    totals = (cast for path in snakemake.input.votes for cast in load_votes(path, with_votes=False))
    write_frame(snakemake.output[0], score_grid(Y, snakemake.params.experiment, totals))
