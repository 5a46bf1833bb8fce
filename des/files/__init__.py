"""Game files, presets, and the tables that users bring and take away."""
