"""The documents of any model: its results, replays and studies."""
