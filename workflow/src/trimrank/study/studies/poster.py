"""Table 1 of Grbovic, Djuric and Vucetic (2013), under both readings of the KEBI sets."""

from typing import Any

from trimrank.study._layout import RESOURCES
from trimrank.study.planning.experiments import CrossValidation, NamedData
from trimrank.study.planning.jobs import Context, Item, Job, Section, check, raw_data
from trimrank.study.planning.poster import BUNDLED, COMPARED, CONDITIONS, OTHERS, SMP, methods
from trimrank.study.present import comparison
from trimrank.study.present.poster import claims, display

_PRINTED, _WINS = RESOURCES / "poster-table-1.csv", RESOURCES / "poster-wins.csv"
_HEADINGS = {
    "orders": "Label rankers, KEBI columns read as orders (the poster's reading)",
    "ranks": "Label rankers, KEBI columns read as ranks (that of later literature)",
}


def items(section: dict[str, Any], context: Context) -> list[Item]:
    """The items of each reading, and the check of the poster's numbers."""
    names, folds, repeats = section["datasets"], section["folds"], context.repeats
    protocol = CrossValidation(
        methods(section["svm_rows"]), context.seed, folds, (), repeats, CONDITIONS
    )
    about = (
        f"Scores are from {repeats} × {folds}-fold cross-validation, with deletions in training "
        f"rows only and at most {section['svm_rows']:,} rows per SVM."
    )
    if all(name.startswith(BUNDLED) for name in names):
        heading = "The poster's label rankers, on data that ship with scikit-learn"
        return _compare(heading, [_scores(protocol, name, "ranks") for name in names], "P.1", about)

    found = []
    for reading in section["readings"]:
        scores = [_scores(protocol, name, reading) for name in names]
        as_poster = reading == "orders"
        number, note = "P.1" if as_poster else "P.2", f"KEBI is read as {reading}. {about}"
        found += _compare(_HEADINGS[reading], scores, number, note, as_poster)
        if as_poster:
            found.append(check("poster", claims.check, scores=scores, wins=_WINS, printed=_PRINTED))
    return found


def _scores(protocol: CrossValidation, name: str, reading: str) -> Job:
    if name.startswith(BUNDLED) or name == "sushi":
        reading = "either"  # these are not KEBI files, so one job serves both readings
    experiment = protocol._replace(sets=[NamedData(name, {"reading": reading})])
    minutes = 15 * protocol.repeats
    return Job("evaluate", f"poster-{name}-{reading}", experiment, raw_data(name), minutes=minutes)


def _compare(
    heading: str, scores: list[Job], number: str, about: str, as_poster: bool = False
) -> list[Item]:
    ours = Section(heading, shared={"scores": scores, "metric": "rank_loss", "methods": COMPARED})
    beside = Section(heading, shared={"scores": scores, "printed": _PRINTED})
    losses = ours.table(
        number,
        f"Each method's rank loss on each data set. Lower is better. {about}",
        comparison.means_table,
    )
    agreement = []
    if as_poster:
        caption = f"The poster's Table 1: our rank loss beside the printed one. {about}"
        losses = beside.table(number, caption, display.beside_poster)
        caption = (
            f"Our rank loss against the poster's. A point is a data set and condition. {about}"
        )
        agreement = [beside.figure(f"{number}b", caption, display.agreement)]
    ranks, diagram = (
        f"The methods' mean ranks, with Friedman's test. {about}",
        f"Which methods can be told apart by their mean ranks? {about}",
    )
    leads = (
        f"{SMP} against each other method. Its mean lead is in rank loss, and p is that of "
        f"Wilcoxon's test with Holm's correction. {about}"
    )
    others = (
        f"Rank loss of the constant mean order, and of the linear models with intercepts. {about}"
    )
    return [
        losses,
        ours.table(f"{number}a", ranks, comparison.ranks_table),
        ours.figure(f"{number}a", diagram, comparison.critical_difference_figure),
        ours.table(f"{number}b", leads, comparison.post_hoc_table, control=SMP),
        *agreement,
        ours.table(f"{number}c", others, comparison.means_table, methods=OTHERS),
    ]
