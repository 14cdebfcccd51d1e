"""The poster's methods and conditions."""

from typing import Any

from trimrank.study.planning.experiments import Method
from trimrank.study.planning.settings import Condition, spec

BUNDLED = "sklearn-"
SMP = "SMP-Rank"
COMPARED = ("1-NN", "IB-PL", "IB-Mal", "Lin-LL", "Lin-PL", "PW", SMP)
OTHERS = ("Mean order", "Lin-LL with intercept", "Lin-PL with intercept")
CONDITIONS = (Condition(), Condition(0.3), Condition(0.6), Condition(missing_preferences=0.3))


def methods(svm_rows: int) -> list[Method]:
    """`COMPARED` and `OTHERS`. As in the poster, only PW and SMP-Rank meet missing preferences."""

    def method(name: str, ranker: str, **params: Any) -> Method:
        conditions = CONDITIONS if name in ("PW", SMP) else CONDITIONS[:-1]
        return Method(name, spec(ranker, **params), conditions)

    # Without a seed of its own, each pair's SVM gets one from the ranker, and so its own sample.
    svm = spec("study.evaluate.svm.CappedSVM", max_rows=svm_rows, random_state=None)
    return [
        method("1-NN", "NearestNeighborRanker"),
        method("IB-PL", "PlackettLuceNeighborsRanker"),
        method("IB-Mal", "MallowsNeighborsRanker"),
        # The poster does not say so, but its numbers are those of models without intercepts.
        method("Lin-LL", "LogLinearRanker", fit_intercept=False),
        method("Lin-PL", "PlackettLuceRanker", fit_intercept=False),
        method("PW", "PairwiseRanker", comparator=svm, aggregation="tough"),
        method(SMP, "SMPRanker", aggregation="tough"),
        method("Mean order", "MeanOrderRanker"),
        method("Lin-LL with intercept", "LogLinearRanker"),
        method("Lin-PL with intercept", "PlackettLuceRanker"),
    ]
