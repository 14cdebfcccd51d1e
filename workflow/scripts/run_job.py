"""Every rule's script: hand the rule to the library."""

from trimrank.study.running.rule import run_rule

run_rule(snakemake)  # type: ignore[name-defined]  # noqa: F821
