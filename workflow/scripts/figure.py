"""Make a figure, and write it in each format."""

from trimrank.study.present.theme import write_figure
from trimrank.study.running.rule import logged

with logged(snakemake):
    call = snakemake.params.call
    write_figure(call.result, list(snakemake.output), **call.words)
