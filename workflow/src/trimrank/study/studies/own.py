"""A user's methods on a user's files: the section `own` of a config."""

from typing import Any

from trimrank.study.planning.jobs import Context, Item, Section
from trimrank.study.planning.own import data_job, score_jobs
from trimrank.study.present.names import metric_name
from trimrank.study.present.own import figures, significance, tables


def items(section: dict[str, Any], context: Context) -> list[Item]:
    """The comparison of the methods, then the data."""
    data = [
        data_job(str(name), given, section, context) for name, given in section["datasets"].items()
    ]
    scores, measure = score_jobs(data, section, context), metric_name(section["metric"])
    protocol = f"{context.repeats} × {section['folds']}-fold cross-validation"
    given = [job.experiment for job in data]
    if any(isinstance(table.folds, str) or (table.named and table.folds) for table in given):
        protocol = f"a data set's given folds, or else {protocol}"
    compared = Section("Comparison", ("own",), shared={"metric": section["metric"]})

    caption = (
        f"The mean score of each method, best first. Scores are on held-out rows, in {protocol}."
    )
    found = [compared.table("O.1", caption, tables.mean_scores, scores=scores)]
    caption = (
        f"The score on each fold. {measure} in {protocol}: a dot is a fold, and the bar their mean."
    )
    found.append(compared.figure("O.1", caption, figures.fold_scores, scores=scores))
    if len(section["methods"]) > 1:
        caption = (
            f"Which leads are beyond the noise? {measure}: each method's lead over each worse one, "
            "on the same folds. The 95% interval "
            "and the t-test allow for the folds' shared training rows (Nadeau and Bengio 2003); p is "
            "adjusted by Holm's method within a data set."
        )
        found.append(compared.table("O.2", caption, significance.paired_tests, scores=scores))
    if len(section["methods"]) > 1 and len(data) > 1:
        caption = (
            f"The methods over all {len(data)} data sets. {measure}: Wilcoxon's signed-rank test with "
            "Holm's correction, and Friedman's test that all methods rank alike (Demšar 2006). They "
            f"take the data sets as independent. {significance.least_sets(len(section['methods']))}"
        )
        found.append(
            compared.table("O.3", caption, significance.tests_over_datasets, scores=scores)
        )
    if section["curve"]:
        points = score_jobs(data, section, context, section["curve"])
        caption = f"The score by the number of comparators. {measure}, in {protocol}."
        bands = f"{caption} Bands span one standard deviation of the folds each way."
        found.append(compared.figure("O.2", bands, figures.curve, points=points, scores=scores))
        found.append(compared.table("O.4", caption, tables.curve, points=points))

    described = Section("Your data", ("own",), shared={"data": data})
    places = (
        "Which labels are preferred? Each label's mean place in the rankings that hold it: 0 is "
        "first and 1 is last."
    )
    return [
        *found,
        described.table("O.5", "The data sets, and how each was read.", tables.datasets),
        described.figure("O.3", f"{places} At most the best 25.", figures.labels),
        described.table("O.6", f"{places} At most the best 100.", tables.labels),
    ]
