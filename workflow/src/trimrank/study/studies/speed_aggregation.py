"""The aggregation benchmark of the `speed` target."""

from importlib.util import find_spec

from trimrank.study.planning.jobs import ALL_CORES, Context, Item, Job


def plan(context: Context) -> list[Item]:
    """Local search beside BioConsert."""
    settings = {
        "sizes": [15, 30, 100, 300],
        "n_rankings": 21,
        "n_problems": 10,
        # A setting, so that installing the peer reruns the job.
        "with_peer": find_spec("corankco") is not None,
        "seed": context.seed,
    }
    timings = Job(
        "measure",
        "speed-aggregation",
        "trimrank.study.benchmarks.aggregation:measure",
        settings,
        threads=ALL_CORES,
    )
    caption = (
        "The consensus of 21 uniformly random rankings, by local search and by corankco's "
        "BioConsert with ties forbidden: means over 10 problems, on one thread."
    )
    table, inputs = "trimrank.study.present.speed:consensus_times", {"timings": timings}
    return [Item("table", "speed-aggregation", caption, table, {}, inputs, "Speed", ("speed",))]
