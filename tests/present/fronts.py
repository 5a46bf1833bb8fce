"""What a reader sees of an answer in each front, as plain text."""

import html
import io
import re

import openpyxl
from rich.console import Console

import des
from des.present.render.console import print_document
from des.present.render.html import as_page
from des.present.render.workbook import write_workbook


def console_text(answer, *, full=False):
    console = Console(file=io.StringIO(), width=200)
    print_document(des.document(answer), console, full=full)
    return console.file.getvalue()


def page_text(answer):
    return without_tags(as_page(des.document(answer)))


def notebook_text(answer):
    return without_tags(answer._repr_html_())


def without_tags(markup):
    """Each run of white space becomes one space, as in a browser."""
    markup = re.sub(r"<style>.*?</style>|</?(small|span)[^>]*>", "", markup, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def workbook_cells(answer, path):
    """Every cell that holds anything, sheet after sheet."""
    (written,) = write_workbook(des.document(answer), path)
    rows = [row for sheet in openpyxl.load_workbook(written) for row in sheet.iter_rows()]
    return [cell for row in rows for cell in row if cell.value is not None]


def table_in(answer, title):
    """The headings and then the brief rows of the table in the section with this title."""
    blocks = des.document(answer).walk()
    (section,) = [block for block in blocks if isinstance(block, des.Section) and block.title == title]
    (grid,) = section.blocks
    return [grid.headings, *([str(cell) for cell in row] for row in grid.cells(brief=True))]
