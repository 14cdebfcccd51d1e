"""The poster's methods and conditions."""

from typing import Any

from trimrank.study.planning.experiments import Condition

BUNDLED = "sklearn-"
SMP = "SMP-Rank"
COMPARED = ("1-NN", "IB-PL", "IB-Mal", "Lin-LL", "Lin-PL", "PW", SMP)
OTHERS = ("Mean order", "Lin-LL with intercept", "Lin-PL with intercept")
CONDITIONS = (Condition(), Condition(0.3), Condition(0.6), Condition(missing_preferences=0.3))


def methods(svm_rows: int) -> dict[str, dict[str, Any]]:
    """`COMPARED` and `OTHERS`. As in the poster, only PW and SMP-Rank meet missing preferences."""

    def on_rankings(name: str, **params: Any) -> dict[str, Any]:
        conditions = [c.name for c in CONDITIONS if not c.missing_preferences]
        return {"class": f"trimrank.{name}", "params": params, "conditions": conditions}

    # Without a seed of its own, each pair's SVM gets one from the ranker, and so its own sample.
    params = {"max_rows": svm_rows, "random_state": None}
    svm = {"class": "trimrank.study.evaluate.svm.CappedSVM", "params": params}
    specs = [
        on_rankings("NearestNeighborRanker"),
        on_rankings("PlackettLuceNeighborsRanker"),
        on_rankings("MallowsNeighborsRanker"),
        # The poster does not say so, but its numbers are those of models without intercepts.
        on_rankings("LogLinearRanker", fit_intercept=False),
        on_rankings("PlackettLuceRanker", fit_intercept=False),
        {"class": "trimrank.PairwiseRanker", "params": {"comparator": svm, "aggregation": "tough"}},
        {"class": "trimrank.SMPRanker", "params": {"aggregation": "tough"}},
        on_rankings("MeanOrderRanker"),
        on_rankings("LogLinearRanker"),
        on_rankings("PlackettLuceRanker"),
    ]
    return dict(zip(COMPARED + OTHERS, specs, strict=True))
