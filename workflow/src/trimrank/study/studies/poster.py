"""Table 1 of Grbovic, Djuric and Vucetic (2013), under both readings of the KEBI sets."""

from typing import Any

from trimrank.study._layout import RESOURCES
from trimrank.study.planning import comparison
from trimrank.study.planning.comparison import Comparison, Source
from trimrank.study.planning.jobs import Context, Item, Job, raw_data
from trimrank.study.planning.poster import BUNDLED, COMPARED, CONDITIONS, OTHERS, SMP, methods

_PRINTED = {"printed": RESOURCES / "poster-table-1.csv"}
_SECTIONS = {
    "orders": "Label rankers, KEBI columns read as orders (the poster's reading)",
    "ranks": "Label rankers, KEBI columns read as ranks (that of later literature)",
}


def plan(section: dict[str, Any], context: Context) -> list[Item | Job]:
    """The items of each reading, and the check of the poster's numbers."""
    protocol = Comparison(
        methods(section["svm_rows"]), context.seed, CONDITIONS, section["folds"], context.repeats
    )
    names = section["datasets"]
    about = (
        f"{context.repeats} × {section['folds']}-fold cross-validation, with deletions in training "
        f"rows only and at most {section['svm_rows']:,} rows per SVM"
    )
    if all(name.startswith(BUNDLED) for name in names):
        heading = "The poster's label rankers, on data that ship with scikit-learn"
        return [*_items([_scores(protocol, name, "ranks") for name in names], heading, about, 1)]

    steps: list[Item | Job] = []
    for reading in section["readings"]:
        scores = [_scores(protocol, name, reading) for name in names]
        as_poster = reading == "orders"
        note = f"columns read as {reading}; {about}"
        steps += _items(scores, _SECTIONS[reading], note, 1 if as_poster else 2, as_poster)
        if as_poster:
            inputs = {"scores": scores, "wins": RESOURCES / "poster-wins.csv", **_PRINTED}
            steps.append(
                Job("check", "poster", "trimrank.study.present.poster.claims:check", inputs=inputs)
            )
    return steps


def _scores(protocol: Comparison, name: str, reading: str) -> Job:
    if name.startswith(BUNDLED) or name == "sushi":
        # These are not KEBI files, so one job serves both readings.
        reading, inputs = "either", {"folder": raw_data("sushi3")} if name == "sushi" else {}
    else:
        inputs = {"folder": raw_data("kebi")}
    source = Source("trimrank.study.sources.kebi:load", {"name": name, "reading": reading}, inputs)
    minutes = 15 * protocol.repeats
    return protocol.scores(
        f"poster-{name}-{reading}", name, source, columns={"reading": reading}, minutes=minutes
    )


def _items(
    scores: list[Job], section: str, about: str, number: int, as_poster: bool = False
) -> list[Item]:
    def item(kind: str, suffix: str, caption: str, function: str, **settings: Any) -> Item:
        inputs = {"scores": scores} | (
            _PRINTED if function.startswith("trimrank.study.present.poster") else {}
        )
        name = f"P.{number}{suffix}"
        return Item(kind, name, f"{caption} ({about}).", function, settings, inputs, section)

    shown = {"metric": "rank_loss", "methods": COMPARED}
    losses = item("table", "", "Rank loss; lower is better", comparison.MEANS, **shown)
    agreement = []
    if as_poster:
        caption = "The poster's Table 1: our rank loss beside the printed one"
        losses = item("table", "", caption, "trimrank.study.present.poster.display:beside_poster")
        caption = "Our rank loss against the poster's, a point per data set and condition"
        agreement = [
            item("figure", "b", caption, "trimrank.study.present.poster.display:agreement")
        ]
    return [
        losses,
        item("table", "a", "Mean ranks and the Friedman test", comparison.MEAN_RANKS, **shown),
        item("figure", "a", "Critical differences", comparison.CRITICAL_DIFFERENCE, **shown),
        item(
            "table",
            "b",
            f"{SMP} against each method: its mean lead in rank loss with a 95% interval, and "
            "Wilcoxon's test",
            comparison.POST_HOC,
            control=SMP,
            **shown,
        ),
        *agreement,
        item(
            "table",
            "c",
            "Rank loss of the constant mean order, and of the linear models with intercepts",
            comparison.MEANS,
            metric="rank_loss",
            methods=OTHERS,
        ),
    ]
