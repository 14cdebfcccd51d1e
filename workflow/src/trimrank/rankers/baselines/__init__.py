"""Rankers that ignore the features."""
