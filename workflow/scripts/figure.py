"""Make a figure, and write it in each format."""

from trimrank.study.present.theme import write_figure
from trimrank.study.running.rule import logged

with logged(snakemake):
    item = snakemake.params.item
    write_figure(item.result, snakemake.output, item.title, item.caption, item.notice)
