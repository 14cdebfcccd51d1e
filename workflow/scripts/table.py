"""Make a table, and write it in each format."""

from trimrank.study.present.formats import write_table
from trimrank.study.running.rule import logged

with logged(snakemake):
    item = snakemake.params.item
    write_table(item.result, snakemake.output, item.title, item.caption, item.notice)
