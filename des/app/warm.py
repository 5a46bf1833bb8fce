"""Imported once, before workers are forked, so that each starts with the games, plots and templates loaded."""

from des.app import html, jobs, pages, previews, results  # noqa: F401

pages.pages()
html.render("screen", parts=[])
