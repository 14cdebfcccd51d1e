import re
import shlex
import sys
from pathlib import Path

from trimrank.study.planning.jobs import ALL_CORES, STAGES
from trimrank.study.plan import Plan

# Snakemake puts this path into shell commands unquoted, which fails if it holds a space.
if Path(sys.executable).exists():
    sys.executable = shlex.quote(sys.executable)

try:
    PLAN = Plan(config, workflow.overwrite_configfiles or [])
except (ValueError, OSError) as error:
    print(f"trimrank: {error}", file=sys.stderr)
    sys.exit(1)


wildcard_constraints:
    name="[^/]+",


def of_job(stage, read):
    """A rule's value that `read` takes from the planned job."""
    folder, suffix = STAGES[stage]
    return lambda wildcards: read(PLAN.jobs[f"{folder}/{wildcards.name}.{suffix}"])


def of_item(read):
    """A rule's value that `read` takes from the planned table or figure."""
    return lambda wildcards: read(PLAN.items[wildcards.name])


def in_report(path):
    """Mark a table or figure for `snakemake --report`."""
    return report(
        f"{PLAN.folder}/{path}",
        caption="../report/item.rst",
        category=of_item(lambda item: item.section),
        labels=of_item(lambda item: {"item": item.title}),
    )


def rst_caption(item):
    return re.sub(r"([^\w\s]|_)", r"\\\1", f"{item.notice} {item.caption}".strip())
