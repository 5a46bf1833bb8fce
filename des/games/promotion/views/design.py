"""The solver's designs as text."""

import shlex
from collections.abc import Iterable, Sequence
from itertools import groupby

from des.core.blocks import Grid, Line, Text, caveats
from des.core.wording import estimate
from des.games.promotion.game import Promotion
from des.games.promotion.planning.aims import COST, Aim
from des.games.promotion.planning.design import Designs
from des.games.promotion.views.sentences import WIDTH, width_of
from des.games.promotion.views.units import Units

_MOST_PIECES, _MOST_RELEASES = 32, 4


def design_text(found: Designs) -> Text:
    game, shown = found.before.game, found.shown
    units, names = Units(game), [each.name for each in shown]

    def wanted(aim: Aim) -> str:
        return f"at most {units.cents(aim.most)}" if aim.name == COST else aim.wanted

    yield Line(f"{game.title}: each design checked by {found.runs:,} fresh runs", bold=True)
    yield from caveats(found.warnings)
    if found.conflict:
        aims = " and ".join(f"{aim.label.lower()} {wanted(aim)}" for aim in found.aims if aim.name in found.conflict)
        yield f"No design was found. {'These aims conflict' if len(found.conflict) > 1 else 'Out of reach'}: {aims}."
    if found.with_release:
        flags = " ".join(f"--hold-back {shlex.quote(name)}" for name in found.hold_back)
        yield f'A new release would meet every aim: see "{found.with_release.name}". To choose it, add {flags}'
    for aim in found.aims:
        style = units.money if aim.name == COST else aim.style
        rows = [
            [each.name, estimate(each.figures[aim.name], style=style), "missed" if aim.name in each.missed else "met"]
            for each in shown
        ]
        yield Grid([aim.label, f"Aim: {wanted(aim)}", ""], rows)
    if any(each.game.releases for each in shown):
        rows = [[each.name, *release] for each in shown for release in _releases(each.game)]
        yield Grid(["Releases", "Piece", "Copies", "Held back until"], rows, labels=2)
    heading = "Ratio (printed)" if game.pool and game.print_order else "Ratio" if game.pool else "Print order"
    yield from _side_by_side([heading, *names], _pieces([each.game for each in shown]))
    for heading, amounts in ("Value", "prize_values"), ("Cost", "prize_costs"):
        columns = [getattr(each.game, amounts) for each in shown]
        if any(column != columns[0] for column in columns) and (heading == "Value" or columns[0] != game.prize_values):
            cells = zip(game.prize_names, *(map(units.cents, column) for column in columns), strict=True)
            yield from _side_by_side([heading, *names], cells)
    yield f"Brackets hold 95% intervals. Seeds: {', '.join(f'{each.name} {each.seed}' for each in shown)}."


def _side_by_side(headings: list[str], rows: Iterable[Sequence[str]]) -> Text:
    """A column for each design, in two tables if one would be too wide."""
    label, *columns = zip(headings, *rows, strict=True)
    fits = width_of([label, *columns]) <= WIDTH
    for some in [columns] if fits or len(columns) < 3 else [columns[:2], columns[2:]]:
        top, *lines = zip(label, *some, strict=True)
        yield Grid(top, lines)


def _pieces(games: list[Promotion]) -> list[list[str]]:
    """A row a piece. Of many pieces, neighbours that are alike share a row."""
    names, columns = list(games[0].pieces), []
    for game in games:
        ratios, printed = [f"{ratio:.10g}" for ratio in game.pieces.values()], (game.print_order or {}).values()
        counts = [f"{count:,}" for count in printed]
        both = [
            f"{ratio} ({count})"
            for ratio, count in zip(ratios, counts, strict=False)
            if ratio != count.replace(",", "")
        ]
        columns.append(ratios if not counts else both if len(both) == len(counts) else counts)
    rows = [[name, *cells] for name, *cells in zip(names, *columns, strict=True)]
    if len(rows) <= _MOST_PIECES:
        return rows
    merged = []
    for cells, alike in groupby(rows, lambda row: row[1:]):
        first, *rest = (row[0] for row in alike)
        stem = first.rstrip("0123456789")
        merged.append([f"{first} to {rest[-1].removeprefix(stem)}" if rest else first, *cells])
    return merged


def _releases(game: Promotion) -> list[list[str]]:
    units, rows = Units(game), []
    for piece in dict.fromkeys(release.piece for release in game.releases):
        first, copies = game.positions([piece])[0], dict[int, int]()
        for day, which, count in game.release_schedule:
            if which == first:
                copies[day] = copies.get(day, 0) + count
        if (name := list(game.pieces)[first]) in game.held_back:
            piece = f"{piece}, {units.held_back()[name]}"
        lines = [[piece, f"{count:,}", units.day_in_words(day)] for day, count in copies.items()]
        if len(lines) > _MOST_RELEASES:
            rest = list(copies.values())[_MOST_RELEASES - 1 :]
            lines[_MOST_RELEASES - 1 :] = [[piece, f"{sum(rest):,}", f"{len(rest)} more days"]]
        rows += lines
    return rows or [["none", "", ""]]
