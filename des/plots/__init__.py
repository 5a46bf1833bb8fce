"""Matplotlib pictures. Each function takes an Axes and returns it."""
