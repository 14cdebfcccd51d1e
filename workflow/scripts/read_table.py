"""Read a data set of an own study, and say how on the terminal."""

from trimrank.study.planning.config import raw_folder
from trimrank.study.running.rule import logged
from trimrank.study.sources.own_table import read_table
from trimrank.study.sources.stored import save_own

with logged(snakemake):
    raw, _ = raw_folder(snakemake.config)
    data = read_table(snakemake.params.experiment, snakemake.params.files, raw)
    print("Read " + "\n  ".join(data.reading))
    save_own(snakemake.output[0], data)
