"""Judge printed numbers or claims by the scores."""

from trimrank.study.running.rule import logged
from trimrank.study.store import write_frame

with logged(snakemake):
    write_frame(snakemake.output[0], snakemake.params.item.result())
