"""Check the published results."""

from trimrank.study.published.verify import verify
from trimrank.study.running.rule import logged

with logged(snakemake):
    verify(snakemake.params.plan, snakemake.threads)
