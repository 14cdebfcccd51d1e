"""`trimrank aggregate`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from trimrank._core.checks import check_choice
from trimrank._core.errors import InputError
from trimrank.aggregation._consensus import ALL_METHODS, standings
from trimrank.aggregation._standings import N_RESAMPLES
from trimrank.cli._arguments import DATA_HELP, add_common, add_output, add_seed, whole
from trimrank.cli._console import check_output, given_options, read_data, tell, ticking
from trimrank.io._write import write_table

EXAMPLES = (
    "election.soi --unranked last",
    "matches.csv --scores --plot strengths.png",
    "drinks.csv --method borda",
)


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("data", metavar="FILE", help=DATA_HELP)
    parser.add_argument(
        "--method",
        default="auto",
        metavar="NAME",
        help="auto (the default) takes Kemeny's order for complete ballots, and strengths for duels "
        f"and partial rankings. The others are {', '.join(ALL_METHODS[1:])}",
    )
    parser.add_argument(
        "--scores", action="store_true", help="add strengths, their 95%% intervals and counts"
    )
    parser.add_argument(
        "--plot", metavar="FILE", help="draw the strengths to a .png, .pdf or .svg file"
    )
    parser.add_argument(
        "--resamples",
        type=whole(0),
        default=N_RESAMPLES,
        metavar="N",
        help=f"for the intervals: {N_RESAMPLES} by default, and 0 leaves them out",
    )
    add_seed(parser)
    add_output(parser)
    add_common(parser, cores=True)


def run(arguments: Namespace) -> None:
    """Write the labels, best first. Those compared with no other have no rank, and come last."""
    check_choice("--method", arguments.method, ALL_METHODS)
    check_output(arguments)
    if arguments.plot is not None:
        _check_plot(arguments)
    data = read_data(arguments, given_options(arguments))
    # The reader has applied --unranked already.
    unranked = "auto" if arguments.unranked is None else "unknown"
    with ticking(arguments, "Aggregating"):
        found = standings(data, arguments.method, unranked=unranked, random_state=arguments.seed)
    tell(arguments, f"Consensus: {found.reason}")
    for note in found.notes:
        print(f"note: {note}", file=sys.stderr)

    table = found.to_frame()
    if arguments.scores or arguments.plot:
        with ticking(arguments, "Resampling"):
            scores = found.scores(
                arguments.resamples, random_state=arguments.seed, n_jobs=arguments.cores or -1
            )
        if arguments.plot:
            found.plot(arguments.plot, scores)
        if arguments.scores:
            decimals = scores.select_dtypes(float)
            # Adding 0 turns -0.0 into 0.0.
            table = scores.assign(**(decimals.round(4) + 0))
    write_table(
        [table.astype(object).where(table.notna(), None)], arguments.output, arguments.verbatim
    )


def _check_plot(arguments: Namespace) -> None:
    from trimrank.aggregation._plot import check_picture

    check_picture(arguments.plot)
    plot = Path(arguments.plot).resolve()
    others = arguments.data, arguments.features, arguments.output
    if plot.is_dir() or any(other and Path(other).resolve() == plot for other in others):
        raise InputError(
            f"{arguments.plot} is a folder, an input or the output. Give --plot another name."
        )
    check_output(Namespace(output=arguments.plot))
