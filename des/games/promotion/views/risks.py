"""Prizes that run out, or that go unwon, in words."""

from collections.abc import Mapping
from typing import Any

from des.core.wording import estimate, how_many, number, percent
from des.experiments.result import Result
from des.games.promotion.game import Promotion
from des.games.promotion.views.units import Units
from des.present.blocks import Block, Bullets, Section

_MOSTLY_WON = 0.75
_BRIEF_SENTENCES = 2


def shortfalls(result: Result, game: Promotion) -> list[Block]:
    """Where the document is brief, only the first few sentences of each sort."""
    blocks: list[Block] = []
    for sentences in _sold_out(result, game), _unwon(result, game):
        blocks += sentences[:_BRIEF_SENTENCES]
        if rest := sentences[_BRIEF_SENTENCES:]:
            blocks.append(Section(f"The same, for {how_many(len(rest), 'more prize')}", [Bullets(rest)], brief=False))
    return blocks


def _unwon(result: Result, game: Promotion) -> list[str]:
    """For each prize of moments or drawings that is won far less than it is offered, the dearest first."""
    found = []
    for prize, value, row in zip(
        game.prizes, game.prize_values, result.table("prizes").to_dict("records"), strict=False
    ):
        if (prize.moments or prize.drawing) and row["wins"] < _MOSTLY_WON * (offered := game.on_offer(prize)):
            why = f"Too few {'entries' if prize.drawing else 'plays'} come that can win them"
            if (moments := prize.moments) and moments.window:
                why = f"A moment is lost if no play wins it within its window of {moments.window:,g} seconds"
            won = f'Of the {offered:,} on offer for "{prize.name}", {estimate(row, "wins")} are won on average.'
            found.append(((offered - row["wins"]) * value, f"{won} {why}."))
    return [sentence for _, sentence in sorted(found, reverse=True)]


def _sold_out(result: Result, game: Promotion) -> list[str]:
    """For each prize that sold out in some run, those that disappoint most first."""
    if "sold_out" not in (prizes := result.table("prizes")):
        return []
    stocks = {
        prize.name: prize.limit
        for prize in game.prizes
        if prize.limit is not None and not (prize.moments or prize.drawing)
    }
    gone = prizes[prizes["prize"].isin(stocks) & (prizes["sold_out"] > 0)].sort_values("unpaid", ascending=False)
    return [
        f'The stock of {stocks[row["prize"]]:,} for "{row["prize"]}" runs out with chance '
        f"{estimate(row, 'sold_out', percent)}, usually on {Units(game).day_in_words(row['sold_out_day'])}. "
        + _unpaid(row)
        for row in gone.to_dict("records")
    ]


def _unpaid(row: Mapping[Any, Any]) -> str:
    if row["sold_out"] == 1:
        return f"On average {estimate(row, 'unpaid')} winning plays then get nothing."
    when_it_does = float(f"{row['unpaid'] / row['sold_out']:.2g}")
    return (
        f"About {number(when_it_does)} winning plays then get nothing, "
        f"which is {estimate(row, 'unpaid')} averaged over all runs."
    )
