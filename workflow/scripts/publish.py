"""Store a study's results in results/published."""

from trimrank.study.published.publish import publish
from trimrank.study.running.rule import logged

with logged(snakemake):
    publish(snakemake.params.plan, snakemake.threads)
