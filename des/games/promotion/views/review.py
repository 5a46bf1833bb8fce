"""The document of a report: a result, with its stress cases, its odds and its liability."""

from des.core.errors import InputError
from des.core.units import PERCENT
from des.core.wording import estimate
from des.games.promotion.planning.review import Review
from des.games.promotion.views.odds import odds_document
from des.games.promotion.views.result import result_document
from des.games.promotion.views.stress import stress_answers, stress_blocks
from des.games.promotion.views.units import Units
from des.present.blocks import Block, Document, Section


def review_document(review: Review) -> Document:
    stress, odds = review.stress, review.odds
    answers: list[str] = []
    risks: list[Block]
    chart: list[Block]
    if isinstance(stress, InputError):
        risks = [_sentence(stress)]
    else:
        answers += stress_answers(stress)
        method = f"Each case changes one thing about the players, and is played {stress.runs:,} times."
        doubts = [f"Warning: {warning}" for warning in stress.warnings if warning not in review.result.warnings]
        risks = [method, *doubts, *stress_blocks(stress)]
    sections = [Section("What could go wrong", risks), Section("Who wins what", _top_tenth(review))]
    if isinstance(odds, InputError):
        chart, appendix = [], Section("Odds and print order", [_sentence(odds)])
    else:
        shown = odds_document(odds)
        chart = [*shown.warnings, shown.blocks[0]]
        appendix = Section("Odds and print order", [*shown.blocks[1:], *shown.notes])
    return result_document(review.result, [_liability(review)], answers, sections, [appendix], chart)


def _sentence(refusal: InputError) -> str:
    return refusal.problem[:1].upper() + refusal.problem[1:]


def _liability(review: Review) -> str:
    if isinstance(review.odds, InputError):
        return "The maximum liability is not known for this game: see the odds, at the end."
    if review.odds.ceiling is None:
        return "There is no maximum liability: nothing in the rules bounds what the prizes could cost."
    ceiling = Units(review.model).cents(review.odds.ceiling)
    in_all = review.odds.total_ceiling
    total = "" if in_all is None else f" The total cost would then be {Units(review.model).cents(in_all)}."
    return f"The maximum liability is {ceiling}, with every prize that can be won claimed.{total}"


def _top_tenth(review: Review) -> list[str]:
    if review.result.engine == "bulk":
        return ["The share that goes to the tenth who win most is not given, since it needs the compiled engine."]
    if not (runs := review.top_tenth) or not (top := runs.summary().loc["top_tenth_share"].to_dict())["runs"]:
        return []
    return [f"The tenth who win most take {estimate(top, style=PERCENT)} of the money won (from {runs.count:,} runs)."]
