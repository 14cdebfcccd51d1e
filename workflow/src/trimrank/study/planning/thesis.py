"""The thesis's four data sets (Tables 5.2 and 5.4), and tiny stand-ins for them."""

from typing import Any

from trimrank.study.planning.jobs import Context
from trimrank.study.planning.trimming import Design

TITLES = {"omib": "OMIB", "sushi_0": "Sushi_0", "sushi_3": "Sushi_3", "movielens": "MovieLens"}
STAND_IN_NOTICE = "Generated stand-in data: not a result."
_SMALL = [5, 10, 20, 40, 80, 150, 300]
_SUSHI = {"train_sizes": [*_SMALL, 450], "n_pairs": [10, 20, 50, 100, 200, 400, 1000]}
_REAL: dict[str, dict[str, Any]] = {
    "omib": {
        "title": "OMIB (re-simulated)",
        "train_sizes": [*_SMALL, 600, 1200, 2500, 5000, 10_000],
        "n_pairs": [3, 5, 10, 20, 30],
    },
    "sushi_0": {"title": "Sushi_0 (redrawn)", **_SUSHI},
    "sushi_3": {"title": "Sushi_3 (redrawn)", **_SUSHI},
    "movielens": {
        "title": "MovieLens",
        "train_sizes": [*_SMALL, 500, 800],
        "n_pairs": [41, 132, 841, 1682, 3364, 5436, 17_503, 68_983],
        "large": True,
    },
}


def designs(section: dict[str, Any], context: Context) -> dict[str, Design]:
    """Each data set's design, by name."""
    found: dict[str, Design] = {}
    for name, real in _REAL.items():
        about = _about(name)
        if section["stand_ins"]:
            about |= _stand_in(name, len(real["n_pairs"]), len(found))
        found[name] = Design(name, about, section, context)
    return found


def real_design(name: str, context: Context) -> Design:
    """A data set with its split and values of T, for use outside the thesis's experiments."""
    return Design(name, _about(name), {}, context)


def _about(name: str) -> dict[str, Any]:
    return {"source": name, "options": {}, "large": False, **_REAL[name]}


def _stand_in(name: str, n_values: int, position: int) -> dict[str, Any]:
    sparse = {"n_labels": 12 + position, "n_ranked": 5}
    return {
        "title": f"Stand-in for {TITLES[name]}",
        "source": "omib" if name == "omib" else "sparse",
        "options": {"n_objects": 120} | ({} if name == "omib" else sparse),
        "train_sizes": [40, 80, 100],
        "n_pairs": list(range(2, 2 + n_values)),
        "large": False,
    }


def selectors_of(name: str) -> list[str]:
    """The selectors that the thesis runs on a data set: EGS is feasible on OMIB alone."""
    return ["pr", "egs", "eda", "rgs"] if name == "omib" else ["pr", "eda", "rgs"]


def best_selector(name: str) -> str:
    """The selector that the thesis carries on with."""
    return "egs" if name == "omib" else "rgs"
