"""Carrying out a job: under Snakemake, or in this process."""
