"""Collect-to-win promotions: the spec, the rules and the three engines."""
