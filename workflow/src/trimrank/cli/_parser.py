"""The list of commands. Each one's module, `_<name>.py`, has `EXAMPLES`, `add_arguments` and `run`."""

import argparse
from importlib import import_module

import trimrank

COMMANDS = {
    "fit": "learn a model from rankings",
    "predict": "rank the labels for new objects; 1 is best",
    "evaluate": "score a model on known rankings, or cross-validate one, beside a constant order",
    "explain": "show which columns a model relies on, by shuffling each in known rankings",
    "aggregate": "find one consensus order for all the rankings in a file",
    "init": "write a commented config for a study of your data",
    "study": "run the workflow in the current folder",
}
_EXIT_CODES = """\
`trimrank COMMAND --help` gives options and examples.

exit codes:
  0 done, 1 a failed study or a bug, 2 bad arguments, 3 a file or a setting cannot be used,
  4 out of memory or the output cannot be written, 130 interrupted"""


def build_parser(command: str | None = None) -> argparse.ArgumentParser:
    """The parser of `trimrank`. Only `command` gets its arguments, so no other is imported."""
    parser = argparse.ArgumentParser(
        prog="trimrank",
        description="Learn to rank labels, and compare the ways of doing so.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"trimrank {trimrank.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name == command:
            module = import_module(f"trimrank.cli._{name}")
            module.add_arguments(subparser)
            examples = (f"  trimrank {name} {example}" for example in module.EXAMPLES)
            subparser.epilog = "\n".join(["examples:", *examples])
            subparser.set_defaults(run=module.run)
    return parser
