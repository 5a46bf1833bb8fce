"""Plots of any model. Each draws on an Axes and returns it. Matplotlib is not loaded until one is drawn."""
