"""The document of a reforecast."""

from collections.abc import Iterator

from des.core.units import COUNT, PERCENT
from des.core.wording import Quantity, shortened
from des.games.promotion.planning.reforecast import Reforecast
from des.games.promotion.views.plots import chance_by_day_chart, cost_tail_chart
from des.games.promotion.views.result import key_figures
from des.games.promotion.views.risks import shortfalls
from des.games.promotion.views.tables import table_sections
from des.games.promotion.views.units import Units
from des.present.blocks import Block, Column, Document, Fact, Facts, Grid, Section
from des.present.general.results import INTERVALS

_MOST_NAMES, _LONGEST_NAMES, _BRIEF_ROWS = 5, 24, 20
_TAIL = 0.05  # This is the share of runs above a 90% interval.


def reforecast_document(outlook: Reforecast) -> Document:
    result, game = outlook.result, outlook.game
    blocks: list[Block] = [outlook.pace, _so_far(outlook), cost_tail_chart(result)]
    if game.grand_prize:
        blocks.append(chance_by_day_chart(result))
    blocks += _shortage(outlook)
    if unknown := outlook.unknown:
        blocks.append(f"The actuals do not say {', or '.join(unknown)}. Each run draws that afresh, for the past too.")
    blocks += [key_figures(result), *shortfalls(result, game)]
    appendix = [*table_sections(result, outlook.day + 1), Section("One piece away", list(_one_piece_away(outlook)))]
    title = f"{game.title} after {Units(game).day_in_words(outlook.day)}"
    basis = f"{result.count:,} runs, seed {result.seed}"
    return Document(title, blocks, basis, outlook.warnings, appendix, [INTERVALS])


def _so_far(outlook: Reforecast) -> Facts:
    result, units = outlook.result, Units(outlook.game)
    so_far, summary = result.table("days").iloc[outlook.day - 1].to_dict(), result.summary()
    cost = Quantity.of(so_far, "cost", units.money) if outlook.unknown else Quantity(outlook.cost_so_far, units.cents)
    final = " to ".join(dict.fromkeys(units.money(summary[level]["cost"]) for level in ("p05", "p95")))
    is_capped = result.values("stock_out").mean() >= _TAIL
    facts = [Fact("Cost so far", cost), Fact("Final cost, 9 times in 10", final)]
    if is_capped:
        facts[-1] = facts[-1]._replace(note="capped by an empty pool")
    if so_far["grand_prize_won"] == 1 and result.values("grand_prize_day").std() == 0:
        facts.append(Fact("Grand prize", f"won on {units.day_in_words(summary['mean']['grand_prize_day'])}"))
    elif so_far["grand_prize_won"]:
        facts.append(Fact("Grand prize won already", Quantity.of(so_far, "grand_prize_won", PERCENT)))
    return Facts(facts)


def _shortage(outlook: Reforecast) -> Iterator[Block]:
    """What a designer needs to size a reprint."""
    game, summary = outlook.game, outlook.result.summary().to_dict("index")
    if not (game.print_order and (risk := summary["stock_out"]["mean"])):
        return
    wanted, printed = summary["pieces_wanted"], sum(game.print_order.values())
    yield (
        f"The pool of {printed:,} pieces runs out in {PERCENT(risk)} of runs. Players who are turned away win nothing, "
        "so a reprint would raise the cost."
    )

    def against_printed(label: str, figure: str) -> Fact:
        short = wanted[figure] - printed
        note = f"{short:,.0f} too few printed" if short >= 1 else ""
        return Fact(label, Quantity.of(wanted, figure), note, is_detail=figure != "mean")

    facts = [against_printed("Pieces wanted, mean", "mean"), against_printed("95th percentile", "p95")]
    if outlook.runs_out_on:
        early, middle, late = outlook.runs_out_on
        day = Quantity(middle, Units(game).day_in_words, qualifier="about" if early < late else "")
        facts.append(Fact("First empty, if it runs out", day))
        if early < late:
            facts.append(Fact("9 times in 10", f"day {early} to day {late}", is_detail=True))
    yield Facts(facts)
    if game.held_back:
        yield "Copies that are held back cannot be handed out, so the pool can also be empty before a release."


def _one_piece_away(outlook: Reforecast) -> Iterator[Block]:
    game, rows = outlook.game, []
    for (prize, piece), group in outlook.one_piece_away.groupby(["prize", "piece"], sort=False):
        first, who = group.iloc[0], ", ".join(group["player"][:_MOST_NAMES])
        if len(group) > _MOST_NAMES:
            who += ", ..."
        row = [prize, piece, shortened(who, _LONGEST_NAMES), len(group), first["copies_left"], first.get("held_back")]
        rows.append(row)
    if rows:
        counts = ["Players"]
        if game.print_order:
            counts += ["Left", "Held back"] if "held_back" in outlook.one_piece_away else ["Left"]
        headings: list[str | Column] = ["One piece away from", "Lacking", "Who"]
        headings += [Column(heading, COUNT) for heading in counts]
        first_rows = range(min(len(rows), _BRIEF_ROWS))
        yield Grid(headings, [row[: len(headings)] for row in rows], labels=3, brief_rows=first_rows)
    else:
        yield "Nobody is one piece away from a set or the board."
    if game.trading.happens or game.has_buyers:
        yield "That goes by each player's own draws: nobody trades, and only those sure to buy do."
