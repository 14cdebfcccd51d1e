"""The script of the targets that work on results/published."""

from trimrank.study.running.rule import run_target

run_target(snakemake)  # type: ignore[name-defined]  # noqa: F821
