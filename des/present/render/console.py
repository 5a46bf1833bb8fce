"""A document on the console. All fitting to a width is here. Nothing is read as markup, so users' names stay text."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from des.core.errors import Mend
from des.core.wording import Quantity, listed, printable, shortened
from des.present.blocks import Block, Bullets, Card, Document, Facts, Grid, Listing, Section, Summary, walk

_USUAL_WIDTH, _GAP, _SHORTEST_NAME = 80, 3, 24

Rows = list[list[str]]
"""The headings, and then each row."""


def print_document(document: Document, console: Console, *, full: bool = False) -> None:
    """Unless it is `full`, only the brief blocks, and then a line that names the tables that were left out."""
    title = f"{document.title}: {document.basis}" if document.basis else document.title
    console.print(_text(title, "bold"), soft_wrap=True)
    blocks: list[Block] = [f"Warning: {warning}" for warning in document.warnings]
    blocks += [*document.blocks, *document.appendix]
    closing = list(document.notes)
    if not full and (left_out := _left_out(blocks)):
        closing.append(f"--all adds {listed(left_out)}.")
    if closing:
        blocks.append(" ".join(closing))
    # A pipe has no width. A brief answer that is saved or pasted should still fit a usual screen.
    width = console.width if console.is_terminal or full else _USUAL_WIDTH
    for part in _parts(blocks, width, full):
        console.print()
        console.print(part, soft_wrap=isinstance(part, Text) and (part.no_wrap or not console.is_terminal))


def _parts(blocks: Iterable[Block], width: int, full: bool) -> Iterator[RenderableType]:
    """Charts have no place here."""
    for block in blocks:
        match block:
            case str() | Mend():
                yield _text(block)
            case Summary() if block.sentences:
                yield _text(" ".join(block.sentences))
            case Bullets() if block.items:
                yield _text("\n".join(f"- {item}" for item in block.items))
            case Card():
                yield _text("\n".join(f"{place}. {line}" for place, line in enumerate(block.lines, 1)))
                if block.names:
                    yield _text(f"{block.heading}: {', '.join(block.names)}.")
            case Listing():
                yield Text("\n".join(f"  {printable(line)}" for line in block.text.splitlines() if line), no_wrap=True)
            case Facts() if block.rows:
                yield _facts(block)
            case Grid() if block.cells(brief=not full, most=1):
                yield from (_table(rows, block.labels) for rows in _fitted(block, width, full))
            case Section() if full or block.brief:
                inside = list(_parts(block.blocks, width, full))
                if inside and full and block.title:
                    yield _text(block.title, "bold")
                yield from inside


def _left_out(blocks: Iterable[Block], title: str = "") -> list[str]:
    names = []
    for block in blocks:
        if isinstance(block, Grid) and block.brief_rows is not None and len(block.brief_rows) < len(block.frame):
            names.append(f'all {len(block.frame):,} rows of "{title or block.headings[0]}"')
        elif isinstance(block, Section) and block.brief:
            names += _left_out(block.blocks, block.title or title)
        elif isinstance(block, Section) and any(isinstance(inner, Grid | Bullets) for inner in walk(block.blocks)):
            names.append(f'"{block.title or title}"' if block.title or title else "more tables")
    return list(dict.fromkeys(names))


def _facts(facts: Facts) -> Table:
    table = Table.grid(padding=(0, _GAP))
    for fact in facts.rows:
        label = f"  {fact.label}" if fact.is_detail else fact.label
        table.add_row(_text(label), _text(f"{fact.value}, {fact.note}" if fact.note else fact.value))
    return table


def _fitted(grid: Grid, width: int, full: bool) -> list[Rows]:
    """A table that is too wide gives its intervals as margins, then shortens its names, or else goes on below."""
    cells = grid.cells(brief=not full)
    rows = [grid.headings, *([str(cell) for cell in row] for row in cells)]
    if _width(rows) <= width or grid.labels >= len(grid.columns):
        return [rows]
    narrow = [grid.headings, *([_with_margin(cell) for cell in row] for row in cells)]
    room = width - _GAP - _width([row[1:] for row in narrow])
    if _width(narrow) <= width:
        return [narrow]
    names = [shortened(row[0], room) for row in narrow[1:]]
    if not full and room >= max(_SHORTEST_NAME, len(narrow[0][0])) and len(set(names)) == len(names):
        return [[narrow[0], *([name, *row[1:]] for name, row in zip(names, narrow[1:], strict=True))]]
    names = [shortened(row[0], width // 2) for row in rows[1:]]
    if not full and len(set(names)) == len({row[0] for row in rows[1:]}):  # Or each part could hold only one column.
        for name, wide_row, narrow_row in zip(names, rows[1:], narrow[1:], strict=True):
            wide_row[0] = narrow_row[0] = name
    parts, narrow_parts = _split(rows, grid.labels, width), _split(narrow, grid.labels, width)
    return parts if max(map(_width, parts)) <= width and len(parts) <= len(narrow_parts) else narrow_parts


def _with_margin(cell: Quantity | str) -> str:
    return cell.text(short=True) if isinstance(cell, Quantity) else cell


def _split(rows: Rows, labels: int, width: int) -> list[Rows]:
    """Each part repeats the labels, and has as many of the other columns as fit."""

    def part(start: int, stop: int) -> Rows:
        return [row[:labels] + row[start:stop] for row in rows]

    parts, start = [], labels
    for column in range(labels + 1, len(rows[0])):
        if _width(part(start, column + 1)) > width:
            parts.append(part(start, column))
            start = column
    return [*parts, part(start, len(rows[0]))]


def _width(rows: Sequence[Sequence[str]]) -> int:
    return sum(max(map(cell_len, column)) + _GAP for column in zip(*rows, strict=True)) - _GAP


def _table(rows: Rows, labels: int) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, heading in enumerate(rows[0]):
        table.add_column(_text(heading), justify="left" if position < labels else "right", overflow="fold")
    for row in rows[1:]:
        table.add_row(*map(_text, row))
    return table


def _text(content: object, style: str = "") -> Text:
    return Text(printable(content), style=style)
