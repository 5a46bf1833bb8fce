"""Turning runs into figures with intervals."""
