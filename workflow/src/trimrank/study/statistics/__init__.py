"""Slices of the scores, intervals, paired tests and verdicts."""
