"""The document of advice on house rules."""

from collections.abc import Iterator

from des.core.units import NUMBER
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.advice import Advice
from des.games.white_elephant.planning.house_rules import HOUSE_RULES
from des.present.blocks import Block, Column, Document, Facts, Grid, Listing, Offer, Section, Summary
from des.present.general.results import INTERVALS


def document(advice: Advice) -> Document:
    columns = {
        "rules": Column("Rules"),
        "worst_seat": Column("Worst seat", NUMBER),
        "seat_gap": Column("Seat gap", NUMBER),
        "utility": Column("Happiness", NUMBER),
        "minutes": Column("Minutes", NUMBER),
    }
    key = f"Happiness is mean utility, and the gap is the best seat's less the worst's. {INTERVALS}"
    if advice.minutes:
        columns["fits"] = Column("Fits")
        key += f" Rules fit if 19 parties in 20 end within {advice.minutes:g} minutes."
    gists = Facts(zip(advice.table["rules"], advice.table["gist"], strict=True))
    comparison: list[Block] = [Grid.of(advice.table, columns), key, gists, " ".join(advice.assumptions)]
    blocks: list[Block] = [Summary(advice.answer)]
    if advice.present_game:
        blocks += _against(advice, advice.present_game)
    blocks.append(Section("How the common rules compare", comparison, folded=True))
    if not advice.present_game:
        repeats = f"This game file gives the first row's figures, with --runs {advice.runs} --seed {advice.seed}:"
        blocks.append(Section("The game file", [repeats, Listing(advice.game_file)]))
    basis = f"{advice.runs:,} games under each set of rules, seed {advice.seed}"
    return Document(f"House rules for a party of {advice.players}", blocks, basis, advice.warnings)


def _against(advice: Advice, present: WhiteElephant) -> Iterator[Block]:
    """How the advice stands to the game that the host has now."""
    if advice.game.seat_strategies != present.seat_strategies:
        yield f"This assumes that guests {advice.behaviour}. The other figures here follow How guests play."
    if advice.game.rules == present.rules:
        yield "These are your house rules now."
    else:
        yield Offer("Use these rules", {"rules": HOUSE_RULES[advice.choice].keys_for(present)})
