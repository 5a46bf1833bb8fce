"""Decisions: odds, stress, design, reforecasts and advice on house rules."""
