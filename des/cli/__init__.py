"""The des command."""
