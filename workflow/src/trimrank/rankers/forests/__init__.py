"""Rankers whose trees predict whole rankings."""
