"""Pack the code and the published results."""

from trimrank.study.published.archive import archive
from trimrank.study.running.rule import logged

with logged(snakemake):
    archive()
