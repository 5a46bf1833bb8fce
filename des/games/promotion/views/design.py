"""The solver's designs as text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from des.core.blocks import Grid, Line, Text, caveats
from des.core.wording import estimate, is_missing, percent, tenths
from des.games.promotion.game import Promotion
from des.games.promotion.planning.aims import COST, DAY, LEEWAY, MEAN_COST, STOCK_OUT, WINLESS, WINNER, Aim, Estimate
from des.games.promotion.planning.designs import Design, Designs
from des.games.promotion.views.sentences import WIDTH, width_of
from des.games.promotion.views.units import Units

_MOST_PIECES, _MOST_RELEASES = 32, 4


def design_text(found: Designs) -> Text:
    game, shown = found.before.game, found.shown
    units, names = Units(game), [each.name for each in shown]
    yield Line(f"{game.title}: each design checked by {found.runs:,} fresh runs", bold=True)
    yield from caveats(found.warnings)
    yield from _verdict(found)
    yield from _before_and_after(found)
    for aim in found.aims:
        if aim.asked or aim.name in found.conflict or any(aim.name in each.missed for each in shown):
            yield _aim_table(found, aim)
    if any(each.game.releases for each in shown):
        yield Grid(["Design", "Releases"], (row for each in shown for row in _releases(each)), labels=2)
    heading = "Ratio (printed)" if game.pool and game.print_order else "Ratio" if game.pool else "Print order"
    yield from _side_by_side([heading, *names], _pieces([each.game for each in shown]))
    for heading, amounts in ("Value", "prize_values"), ("Cost", "prize_costs"):
        columns = [getattr(each.game, amounts) for each in shown]
        if any(column != columns[0] for column in columns) and (heading == "Value" or columns[0] != game.prize_values):
            cells = zip(game.prize_names, *(map(units.cents, column) for column in columns), strict=True)
            yield from _side_by_side([heading, *names], cells)
    seeds = (
        f"{each.name} {each.seed}" + (f" ({each.runs:,} runs)" if each.runs != found.runs else "") for each in shown
    )
    yield f"Brackets hold 95% intervals. Seeds: {', '.join(seeds)}."


def _wanted(aim: Aim, units: Units) -> str:
    return f"at most {units.cents(aim.most)}" if aim.name == COST else aim.wanted


def _verdict(found: Designs) -> Text:
    """The sentences that go before the figures. One that names a flag stands alone, since the app leaves it out."""
    units, in_conflict = Units(found.before.game), [aim for aim in found.aims if aim.name in found.conflict]
    if in_conflict:
        aims = " and ".join(f"{aim.label.lower()} {_wanted(aim, units)}" for aim in in_conflict)
        yield f"No design was found. {'These aims conflict' if len(in_conflict) > 1 else 'Out of reach'}: {aims}."
    for aim in found.aims:
        if aim.name == WINNER and not aim.asked:
            yield (
                f"The chance of a winner may fall by {100 * LEEWAY:.0f} points at most, to {percent(aim.least)}, "
                "unless you give a range for it. That is --win-chance LOW:HIGH."
            )
        elif aim.name == STOCK_OUT:
            yield "The nearest design turns players away from an empty pool. A larger print order would make room."
        elif aim.needs_proof and aim.name in found.before.missed:
            yield (
                f"{found.runs:,} runs cannot show that a risk is as small as {percent(aim.most)}, "
                "so only a game in which an early win is impossible meets that aim."
            )
    if found.notes:
        yield " ".join(found.notes)
    if found.best and found.best is found.with_release:
        yield (
            "Without a new release, the solver could not meet these aims, or only with far more harm to the game. "
            "To rule one out, add --keep-releases."
        )


def _before_and_after(found: Designs) -> Text:
    """What every design does to the game, whatever the aims."""
    game = found.before.game
    units = Units(game)

    def winning_day(day: Estimate) -> str:
        date = f", {units.day(day['mean'])}" if game.start and not is_missing(day["mean"]) else ""
        return estimate(day, style=tenths) + date

    yield Grid(
        ["Design", "Mean cost", "Players who win nothing"],
        (
            [
                each.name,
                estimate(each.figures[MEAN_COST], style=units.money),
                estimate(each.figures[WINLESS], style=percent),
            ]
            for each in found.shown
        ),
    )
    if game.grand_prize:
        yield Grid(
            ["Design", "Chance of a winner", "Mean day, if won"],
            (
                [each.name, estimate(each.figures[WINNER], style=percent), winning_day(each.figures[DAY])]
                for each in found.shown
            ),
        )


def _aim_table(found: Designs, aim: Aim) -> Grid:
    units = Units(found.before.game)
    style = units.money if aim.name == COST else aim.style
    rows = [
        [each.name, estimate(each.figures[aim.name], style=style), "missed" if aim.name in each.missed else "met"]
        for each in found.shown
    ]
    return Grid([aim.label, f"Aim: {_wanted(aim, units)}", ""], rows)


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


def _releases(design: Design) -> list[list[str]]:
    """For each piece, how much is held back, and then a row for each day. A range goes by its first piece."""
    game, lines = design.game, []
    units, names = Units(game), list(game.pieces)
    for piece in dict.fromkeys(release.piece for release in game.releases):
        (first, *others), copies = game.positions([piece]), Counter[int]()
        for day, which, count in game.release_schedule:
            if which == first:
                copies[day] += count
        held_back = units.held_back().get(names[first], "none held back")
        lines.append(f"{piece}, such as {names[first]}: {held_back}" if others else f"{piece}: {held_back}")
        days = [f"  {count:,} on {units.day_in_words(day)}" for day, count in copies.items()]
        if len(days) > _MOST_RELEASES:
            rest = list(copies.values())[_MOST_RELEASES - 1 :]
            days[_MOST_RELEASES - 1 :] = [f"  {sum(rest):,} on {len(rest)} more days"]
        lines += days
    return [["" if place else design.name, line] for place, line in enumerate(lines or ["none"])]
