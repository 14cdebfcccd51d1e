"""Time the speed-ups of the thesis's Appendix A: Table A.1's from a seed, the others on data."""

from trimrank.study.running.rule import logged
from trimrank.study.sources.stored import load_dataset
from trimrank.study.store import write_frame
from trimrank.study.votes.pair_votes import load_votes
from trimrank.study.votes.speed_ups import measure_spearman, measure_speed_ups

with logged(snakemake):
    if snakemake.input.data:
        votes = next(load_votes(snakemake.input.votes[0], with_votes=True))
        dataset = load_dataset(*snakemake.input.data)
        timings = measure_speed_ups(dataset, votes, snakemake.params.experiment)
    else:
        timings = measure_spearman(snakemake.params.experiment)
    write_frame(snakemake.output[0], timings)
