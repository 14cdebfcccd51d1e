"""What stands between a user's features and a ranker. See "Awkward features" in docs/library.md."""

from trimrank.rankers._guard._guard import FeatureGuard, Guarding

__all__ = ["FeatureGuard", "Guarding"]
