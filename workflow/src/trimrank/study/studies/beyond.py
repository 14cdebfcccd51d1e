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
    caption = "Spearman against comparators: mean and standard error over the splits that ran every method."
    yield section.figure("N.1", caption, figures.curves, scores=scores)
    caption = (
        "Spearman on the first split (the thesis's, for its data) and over all splits, with the "
        "lead over the prior alone and its paired 95% interval."
    )
    yield section.table("N.1", caption, tables.curves, scores=scores)
    if any(curve.ablate_at for curve in curves):
        caption = f"{TRIMMED} with one part taken out: the change and its paired 95% interval."
        yield section.table("N.2", caption, tables.ablation, scores=scores)
    if timings := [curve.timings() for curve in curves if curve.time_at]:
        caption = (
            "Spearman against CPU time on one thread, on the first split. Numbers are comparators."
        )
        yield section.figure("N.2", caption, figures.costs, timings=timings)
        caption = "Spearman and CPU seconds on one thread."
        yield section.table("N.3", caption, tables.costs, timings=timings)


def _kebi_items(ranks: list[Job], orders: list[Job]) -> Iterator[Item]:
    section = _section("the KEBI sets")
    marks, printed = RESOURCES / "kendall-marks.csv", RESOURCES / "poster-table-1.csv"
    if ranks:
        caption = (
            f"Spearman of {TRIMMED} with as many comparators as labels; columns read as ranks."
        )
        yield section.table("N.4", caption, tables.trimmed_share, scores=ranks)
        caption = (
            "Kendall tau, columns read as ranks, beside the best of six methods in Gkrinias (2023)."
        )
        yield section.table("N.5", caption, tables.kendall, scores=ranks, marks=marks)
    caption = "Rank loss, columns read as orders (the poster's reading); lower is better."
    yield section.table("N.6", caption, tables.losses, scores=orders, printed=printed)
    caption = f"The mean lead of {FOREST} over the data sets, with its paired 95% interval."
    yield section.table("N.7", caption, tables.leads, scores=ranks + orders)


def _future_items(proposals: list[FutureWork]) -> Iterator[Item]:
    titles = {work.name: work.title or work.name for work in proposals}
    section = _section("the thesis's future work (section 7.2)", titles=titles)
    caption = "Each proposal against the first row of its experiment, with a paired 95% interval."
    yield section.table("N.8", caption, tables.future_work, scores=[w.scores() for w in proposals])
    if noisy := [work.noisy_scores() for work in proposals if work.noise_levels]:
        caption = "Spearman on clean test rows as the training rows get noisier or lose labels."
        yield section.figure("N.3", caption, figures.noise, scores=noisy)
        yield section.table("N.9", caption, tables.noise, scores=noisy)
