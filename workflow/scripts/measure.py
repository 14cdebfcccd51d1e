"""Time the searches and the training of what they find, or the speed-ups of Appendix A."""

from trimrank.study.planning.experiments import Costs
from trimrank.study.running.rule import logged
from trimrank.study.sources.stored import load_dataset
from trimrank.study.store import write_frame
from trimrank.study.votes.costs import measure_costs
from trimrank.study.votes.files import load_votes
from trimrank.study.votes.speed_ups import measure_spearman, measure_speed_ups

with logged(snakemake):
    task, data = snakemake.params.experiment, [*map(load_dataset, snakemake.input.data)]
    if isinstance(task, Costs):
        timings = measure_costs(data[0], task)
    elif data:
        votes = next(load_votes(snakemake.input.votes[0], with_votes=True))
        timings = measure_speed_ups(data[0], votes, task)
    else:
        timings = measure_spearman(task.seed)
    write_frame(snakemake.output[0], timings)
