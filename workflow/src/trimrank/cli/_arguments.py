"""Arguments that several commands take."""

import argparse
from collections.abc import Callable, Collection
from dataclasses import fields

from trimrank.io._options import ReadOptions, flag

DATA_HELP = "rankings in a table (CSV, Excel, Parquet, ARFF, ...) or in PrefLib's format"


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole(0), default=0, metavar="N", help="0 by default")


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="a .csv, .tsv, .xlsx or .parquet file; by default CSV goes to standard output",
    )
    parser.add_argument(
        "--verbatim",
        action="store_true",
        help="do not put ' before text that a spreadsheet would run as a formula",
    )


def add_common(
    parser: argparse.ArgumentParser, cores: bool, reading: Collection[str] | None = None
) -> None:
    if cores:
        parser.add_argument("--cores", type=whole(1), metavar="N", help="all by default")
    parser.add_argument("-q", "--quiet", action="store_true", help="print only notes and errors")
    group = parser.add_argument_group("reading the file")
    for option in fields(ReadOptions):
        if reading is None or option.name in reading:
            settings = dict(option.metadata)
            action = "append" if settings.pop("many", False) else "store"
            group.add_argument(flag(option.name), action=action, **settings)


def whole(minimum: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {minimum}")
        return int(text)

    return parse
