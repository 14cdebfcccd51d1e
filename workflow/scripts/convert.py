"""A named data set, or its redrawn samples, as arrays."""

from trimrank.study.planning.config import raw_folder
from trimrank.study.running.rule import logged
from trimrank.study.sources.named import load, load_samples
from trimrank.study.sources.stored import save_dataset

with logged(snakemake):
    data, (raw, _) = snakemake.params.experiment, raw_folder(snakemake.config)
    save_dataset(snakemake.output[0], (load_samples if data.n_samples else load)(data, raw))
