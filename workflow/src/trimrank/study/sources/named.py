"""The convert stage: a named source to a data set."""

from pathlib import Path
from typing import Any

from trimrank._core.seeds import derive_seed
from trimrank.datasets._dataset import Dataset
from trimrank.datasets._movielens import load_movielens
from trimrank.datasets._omib import make_omib
from trimrank.datasets._sparse import make_sparse
from trimrank.datasets._sushi import load_sushi, sample_sushi
from trimrank.study.sources.stored import pack_dataset


def convert(source: str, seed: int, options: dict[str, Any], raw: Any = None) -> dict[str, Any]:
    """The job."""
    return pack_dataset(build_dataset(source, seed, options, raw))


def build_dataset(
    source: str, seed: int, options: dict[str, Any], raw: Path, sample: int = 0
) -> Dataset:
    """Read, draw or generate a data set; `sample` numbers independent draws."""
    seed = derive_seed(seed, "data", source, sample)
    if source == "movielens":
        return load_movielens(raw, **options)
    if source.startswith("sushi"):
        return sample_sushi(load_sushi(raw), source, random_state=seed, **options)
    if source == "omib":
        return make_omib(random_state=seed, **options)
    return make_sparse(random_state=seed, **options)
