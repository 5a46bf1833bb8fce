"""Prizefall."""
