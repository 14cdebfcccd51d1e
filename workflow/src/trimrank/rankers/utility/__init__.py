"""Rankers that learn a utility for each label, linear or by a network."""
