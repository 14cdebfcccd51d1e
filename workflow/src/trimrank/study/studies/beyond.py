"""Our own methods against both papers, and the thesis's future work. See docs/beyond.md."""

from collections.abc import Iterator
from typing import Any

from trimrank.study._layout import RESOURCES
from trimrank.study.planning.beyond import FOREST, TRIMMED, Curve, FutureWork, kebi_jobs
from trimrank.study.planning.jobs import Context, Item, Job, Section, check, merge_jobs
from trimrank.study.present.beyond import claims, figures, tables


def items(section: dict[str, Any], context: Context) -> list[Item]:
    """The items of each part that the section asks for, and the check of our claims."""
    curves = [Curve(name, context, **about) for name, about in section["curves"].items()]
    proposals = [
        FutureWork(name, context, **about) for name, about in section["future_work"].items()
    ]
    scores = merge_jobs(curve.scores() for curve in curves)
    kebi = {} if section["kebi"] is None else kebi_jobs(context.seed, **section["kebi"])
    found = [
        *(_curve_items(curves, scores) if curves else []),
        *(_kebi_items(**kebi) if kebi else []),
        *(_future_items(proposals) if proposals else []),
    ]
    judged = {"curves": scores, "kebi": merge_jobs(kebi.values())}
    if section["claims"] and any(judged.values()):
        found.append(
            check("beyond", claims.check, **{k: jobs for k, jobs in judged.items() if jobs})
        )
    return found


def _section(heading: str, **shared: Any) -> Section:
    return Section(f"Beyond the papers: {heading}", ("beyond",), shared=shared)


def _curve_items(curves: list[Curve], scores: list[Job]) -> Iterator[Item]:
    titles = {curve.name: curve.title or curve.name for curve in curves}
    section = _section("a prior, a few comparators and a decoder", titles=titles)
    caption = (
        "Test score by the number of comparators. Points are means over the splits that ran every "
        "method, and bands span one standard error each way. Level lines have no such number."
    )
    yield section.figure("N.1", caption, figures.curves, scores=scores)
    caption = (
        "Each method's score, and its lead over the prior. Scores are Spearman correlations. The "
        "first split is the thesis's, for its data."
    )
    yield section.table("N.1", caption, tables.curves, scores=scores)
    if any(curve.ablate_at for curve in curves):
        caption = f"{TRIMMED} with one part taken out. The change has a paired 95% interval."
        yield section.table("N.2", caption, tables.ablation, scores=scores)
    if timings := [curve.timings() for curve in curves if curve.time_at]:
        caption = (
            "Test score against CPU time. Times are on one thread and the first split, and the "
            "small numbers count comparators."
        )
        yield section.figure("N.2", caption, figures.costs, timings=timings)
        caption = "Test score and CPU time, on one thread."
        yield section.table("N.3", caption, tables.costs, timings=timings)


def _kebi_items(ranks: list[Job], orders: list[Job]) -> Iterator[Item]:
    section = _section("the KEBI sets")
    marks, printed = RESOURCES / "kendall-marks.csv", RESOURCES / "poster-table-1.csv"
    if ranks:
        caption = (
            f"{TRIMMED} with as many comparators as labels. Scores are Spearman correlations, "
            "with KEBI read as ranks."
        )
        yield section.table("N.4", caption, tables.trimmed_share, scores=ranks)
        caption = (
            f"{FOREST} beside published scores. They are Kendall's tau, with KEBI read as ranks; "
            "the printed one is the best of six methods in Gkrinias (2023)."
        )
        yield section.table("N.5", caption, tables.kendall, scores=ranks, marks=marks)
    caption = (
        f"{FOREST} beside the poster's method. Scores are rank losses, with KEBI read as orders."
    )
    yield section.table("N.6", caption, tables.losses, scores=orders, printed=printed)
    caption = f"The mean lead of {FOREST} over the data sets, with its paired 95% interval."
    yield section.table("N.7", caption, tables.leads, scores=ranks + orders)


def _future_items(proposals: list[FutureWork]) -> Iterator[Item]:
    titles = {work.name: work.title or work.name for work in proposals}
    section = _section("the thesis's future work (section 7.2)", titles=titles)
    caption = (
        "Do the thesis's proposals help? Each is compared with the first row of its experiment."
    )
    yield section.table("N.8", caption, tables.future_work, scores=[w.scores() for w in proposals])
    if noisy := [work.noisy_scores() for work in proposals if work.noise_levels]:
        caption = (
            "Test scores as the training rows get noisier or lose labels. The test rows stay clean, "
            "and scores are Spearman correlations."
        )
        yield section.figure(
            "N.3", f"{caption} Bands span one standard error each way.", figures.noise, scores=noisy
        )
        yield section.table("N.9", caption, tables.noise, scores=noisy)
