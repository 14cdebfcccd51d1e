"""Every table and data figure of Hiard (2012), and the scorecard of the reproduction."""

from typing import Any

from trimrank.study.planning.jobs import Context, Item, Job
from trimrank.study.planning.printed import PRINTED
from trimrank.study.planning.thesis import selectors_of
from trimrank.study.planning.trimming import merge_jobs
from trimrank.study.studies.thesis import _appendices as appendices
from trimrank.study.studies.thesis import _experiments as experiments
from trimrank.study.studies.thesis._catalogue import Catalogue
from trimrank.study.studies.thesis._chapter_5 import (
    GRID_SETS,
    SPARSE,
    SUSHI,
    add_chapter_5,
    table_scores,
)

_JUDGED = ["5.1", "5.1.1", "5.4", "5.4.2", "5.5", "5.6", "5.7", "5.8", "5.9", "5.10", "5.11"]


def plan(section: dict[str, Any], context: Context) -> list[Item | Job]:
    """The catalogue, then the scorecard's checks."""
    catalogue = Catalogue(section, context)
    appendices.add_chapter_4(catalogue)
    add_chapter_5(catalogue)
    appendices.add_appendix_a(catalogue)
    appendices.add_appendix_b(catalogue)
    appendices.add_appendix_c(catalogue)
    return [
        *catalogue.items,
        _claims_check(catalogue),
        _cells_check(catalogue),
        _unjudged_check(catalogue),
    ]


def _cells_check(catalogue: Catalogue) -> Job:
    designs = catalogue.designs
    insecure = designs["omib"].job(
        "describe", "insecure", "trimrank.study.sources.insecure:insecure_share", {}
    )
    redrawn = [experiments.redrawn(designs[name]) for name in SUSHI]
    inputs = {
        "printed": PRINTED,
        "scores": merge_jobs(table_scores(catalogue, place) for place in _JUDGED),
        "statistics": [*(design.statistics() for design in designs.values()), insecure],
        "sample_statistics": [statistics for statistics, _ in redrawn],
        "sample_scores": [scores for _, scores in redrawn],
    }
    settings = {"places": _JUDGED, "sets": catalogue.sets, "stand_ins": catalogue.stand_ins}
    return Job(
        "check",
        "thesis-cells",
        "trimrank.study.present.thesis.verdicts:judge_cells",
        settings,
        inputs,
    )


def _unjudged_check(catalogue: Catalogue) -> Job:
    designs = [catalogue.designs[name] for name in GRID_SETS]
    inputs = {
        "printed": PRINTED,
        "scores": [design.grid_scores() for design in designs],
        "statistics": [design.statistics() for design in designs],
        "timings": experiments.spearman_times(catalogue.context.seed),
    }
    return Job(
        "check",
        "thesis-unjudged",
        "trimrank.study.present.thesis.verdicts:list_unjudged",
        {},
        inputs,
    )


def _claims_check(catalogue: Catalogue) -> Job:
    scores = []
    for name, design in catalogue.designs.items():
        changes: list[dict[str, Any]] = [{"selector": selector} for selector in selectors_of(name)]
        changes += [{"min_support": 5}, {"selector": "support"}] * (name in SPARSE)
        scores += [design.scores(design.slice(**change)) for change in changes]
        scores.append(catalogue.all_settings(name, "rgs"))
    inputs = {
        "scores": merge_jobs(scores),
        "grid": [design.grid_scores() for design in catalogue.designs.values()],
        "timings": [experiments.costs(design) for design in catalogue.designs.values()],
    }
    settings = {"sets": catalogue.sets, "stand_ins": catalogue.stand_ins}
    return Job(
        "check",
        "thesis-claims",
        "trimrank.study.present.thesis.claims:judge_claims",
        settings,
        inputs,
    )
