import pandas as pd

from quoting import quotes, rows, table
from trimrank.study._layout import ROOT
from trimrank.study.published.manifest import PUBLISHED
from trimrank.study.store import read_frame

PAGE, SETS = "docs/thesis.md", ["OMIB", "Sushi_0", "Sushi_3", "MovieLens"]
CARD = table("thesis", "scorecard")


def scores(name):
    return read_frame(ROOT / PUBLISHED / "thesis/scores" / f"{name}.parquet")


def test_the_counts_of_verdicts():
    counts = pd.crosstab(CARD["Data"], CARD["Verdict"]).loc[sorted(SETS)]
    counts = counts[["reproduced", "consistent", "calibrated", "differs"]]
    quotes(PAGE, "| Reproduced |", counts.where(counts > 0))
    movies = counts.loc["MovieLens"]
    quotes("README.md", "**The thesis.**", movies["reproduced"], movies.sum())


def test_the_verdicts_on_the_conclusions():
    claims = rows(CARD, "§5.7").pivot(index="What", columns="Data", values="Verdict")[SETS]
    page = " ".join((ROOT / PAGE).read_text("utf-8").split())
    for claim, verdicts in claims.dropna(how="all").fillna("").iterrows():
        assert " ".join(f"| {claim[3:]} | {' | '.join(verdicts)} |".split()) in page


def test_the_means_of_rgs():
    means = [
        rows(scores(f"movielens-rgs-support{support}-standard"), "rgs", "soft")
        .query("tie_order == 'reverse_label'")
        .groupby("n_pairs")["score"]
        .mean()
        for support in (0, 1)
    ]
    movies = rows(CARD, "MovieLens", "Table 5.8")
    printed = movies[movies["What"].str.startswith("RGS")]["Paper's value"]
    quotes(PAGE, "| Ours, dummy models", printed, *means)


def test_the_sizes_of_effects():
    def effects(words):
        return CARD[CARD["What"].str.contains(words)]["Ours"]

    claims = "help at every T", "help full RPC", "minimum support", "order alone", "robust"
    quotes(PAGE, "Most failures", [-effects(claim).min() for claim in claims])
    quotes(PAGE, "Across the data sets", 100 * effects("best selector"), effects("RGS's time"))
    quotes(PAGE, "One cell that is not", rows(CARD, "§5.2.2")[["Ours", "Paper's value"]])
    folds = pd.concat(scores(f"movielens-folds-{name}") for name in ("network", "rpc"))
    quotes(PAGE, "In Figure C.2", folds.groupby("method")["score"].mean()[["LRANN", "Full RPC"]])


def test_the_cells_of_movielens():
    cells = rows(CARD, "MovieLens")
    cells = cells[~cells["What"].str.startswith("RGS")]
    gaps = (cells["Ours"] - cells["Paper's value"]).abs().groupby(cells["Place"]).max()
    quotes(PAGE, "On MovieLens every", gaps[[f"Table 5.{n}" for n in (9, 11, 8, 10)]])
    eda = rows(cells, "Table 5.7", "differs")[["Paper's value", "Ours"]].T
    sizes = rows(cells, "differs")[["Paper's value", "Ours"]][:2]
    quotes(PAGE, "| Other cells", sizes, eda, 0.218, 0.621)
