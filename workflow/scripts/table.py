"""Make a table, and write it in each format."""

from trimrank.study.present.formats import write_table
from trimrank.study.running.rule import logged

with logged(snakemake):
    call = snakemake.params.call
    write_table(call.result, list(snakemake.output), **call.words)
