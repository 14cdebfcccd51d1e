"""The tables of significance tests."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from trimrank.study.present.own.results import by_dataset
from trimrank.study.statistics import inference


def paired_tests(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Every pair of methods within each data set."""
    tables = []
    for dataset, rows, methods in by_dataset(scores, metric):
        columns = ["Method", "Against", "Lead", "From", "To", "p"]
        table = pd.DataFrame(_pairs(rows, methods, metric), columns=columns)
        table["p"] = inference.holm(table["p"].to_numpy())
        table["Significant at 5%"] = np.where(table["p"] < inference.LEVEL, "yes", "no")
        table.insert(0, "Data", dataset)
        tables.append(table)
    return pd.concat(tables)


def _pairs(rows: pd.DataFrame, methods: list[str], metric: str) -> Iterator[tuple]:
    rows = rows.assign(gain=-rows[metric] if metric == "rank_loss" else rows[metric])
    freedom = rows.groupby("method")["gain"].count().min() - 1
    for first, second in combinations(methods, 2):
        lead, low, high = inference.fold_interval(rows, first, second, "gain")
        error = (high - lead) / scipy.stats.t.ppf(1 - inference.LEVEL / 2, freedom)
        if error > 0:
            p_value = 2 * scipy.stats.t.sf(abs(lead) / error, freedom)
        else:
            p_value = float(np.isnan(error) or lead == 0)
        yield first, second, lead, low, high, p_value


def tests_over_datasets(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Every pair of methods, with the data sets as the samples."""
    results = inference.results_table(scores, metric)
    ranks = inference.mean_ranks(results).sort_values(kind="stable")
    table = inference.post_hoc(results[ranks.index]).drop(columns=["low", "high"])
    table.columns = ["Method", "Against", "Wins", "Ties", "Losses", "Lead", "p"]
    table.insert(1, "Mean rank", table["Method"].map(ranks))
    table.insert(3, "Its mean rank", table["Against"].map(ranks))
    return table.assign(**{"Friedman's p": inference.friedman(results).p_value})
