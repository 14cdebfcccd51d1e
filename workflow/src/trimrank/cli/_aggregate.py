"""`trimrank aggregate`."""

from argparse import ArgumentParser, Namespace

import numpy as np
import pandas as pd

from trimrank._core.checks import check_choice
from trimrank.aggregation._aggregate import METHODS, aggregate
from trimrank.aggregation._consensus import CONSENSUS_METHODS, consensus, count_wins
from trimrank.cli._arguments import DATA_HELP, add_common, add_output, add_seed
from trimrank.cli._console import check_output, given_options, read_data, ticking
from trimrank.io._write import write_table
from trimrank.rankings._convert import as_rankings

EXAMPLES = (
    "election.soi --unranked last",
    "drinks.csv --method borda",
)


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("data", metavar="FILE", help=DATA_HELP)
    parser.add_argument(
        "--method",
        default="local_search",
        help="local_search (the default) looks for the order that agrees with most pairwise "
        "preferences, kemeny proves it, and borda is quickest; docs/commands.md lists all",
    )
    add_seed(parser)
    add_output(parser)
    add_common(parser, cores=False)


def run(arguments: Namespace) -> None:
    """Write the labels, best first. Those that nobody ranks have no place, and come last."""
    check_choice("--method", arguments.method, dict.fromkeys([*CONSENSUS_METHODS, *METHODS]))
    check_output(arguments)
    Y = read_data(arguments, given_options(arguments)).Y
    with ticking(arguments, "Aggregating"):
        if arguments.method in CONSENSUS_METHODS:
            order = consensus(Y, arguments.method, random_state=arguments.seed)
        else:
            order = aggregate(count_wins(Y), arguments.method, random_state=arguments.seed)
    is_ranked = np.bincount(as_rankings(Y).labels, minlength=Y.n_labels) > 0
    order = order[np.argsort(~is_ranked[order], kind="stable")]
    ranks = [place + 1 if is_ranked[label] else None for place, label in enumerate(order)]
    table = pd.DataFrame({"rank": ranks, "label": np.array(Y.names, object)[order]}, dtype=object)
    write_table([table], arguments.output, arguments.verbatim)
