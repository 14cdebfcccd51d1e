"""Rankers that learn one comparator for each pair of labels, or for a few pairs."""
