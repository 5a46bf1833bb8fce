"""A reforecast from totals, for a game that never knows who holds which piece. Start at `model.py`."""
