"""Planning results in words, for the console and the report alike."""

from collections.abc import Iterable, Sequence

from des.core.wording import estimate, is_missing, percent, signed
from des.games.promotion.planning.margin import MOST_MARGIN, can_show, goes_by_demand
from des.games.promotion.planning.stress import Stress
from des.games.promotion.views.units import Units

WIDTH = 80
_MOST_CASES = 4
_FALL_WORTH_SAYING = 0.1


def running_out(stress: Stress) -> list[str]:
    """The cases that run out, and what the worst of them would cost with enough pieces."""
    cases, units = stress.running_out.to_dict("records"), Units(stress.game)
    if not cases:
        return []
    named = [f"{case['case'].lower()} ({percent(case['stock_out'])} of runs)" for case in cases[:_MOST_CASES]]
    if len(cases) > len(named):
        named.append(f"and {len(cases) - len(named)} more")
    found = f"The pool runs out in {len(cases)} of the {len(stress.cases) - 1} cases tested: {', '.join(named)}."
    worst = cases[0]
    if is_missing(worst["enough_pieces"]):
        return [f"{found} The costs of those cases leave out the players who are turned away."]
    as_printed, uncut = (
        estimate(worst, name, signed(units.money)) for name in ("cost_change", "cost_change_with_enough")
    )
    return [
        f"{found} Players are then turned away. With {worst['case'].lower()}, the cost changes by "
        f"{as_printed} as printed, and by {uncut} with enough pieces, {worst['enough_pieces']:,.0f}."
    ]


def winner_lost(stress: Stress) -> list[str]:
    """A case may leave the cost as it is, and yet leave the grand prize unwon."""
    forecast, worst = stress.cases.iloc[0], stress.cases.loc[stress.cases["grand_prize_won"].idxmin()]
    if not worst["grand_prize_won_high"] < forecast["grand_prize_won_low"] - _FALL_WORTH_SAYING:
        return []
    before, after = (estimate(case, "grand_prize_won", percent) for case in (forecast, worst))
    return [f'The chance of a winner falls most in the case "{worst["case"]}": from {before} to {after}.']


def margin_advice(stress: Stress) -> str:
    risk = percent(stress.risk)
    if stress.margin is not None:
        return (
            f"A print margin of {percent(stress.margin)} over the forecast holds the stock-out risk under "
            f"{risk} in each of these cases, taken one at a time."
        )
    if goes_by_demand(stress.game) or not can_show(stress.risk, stress.runs):
        return f"{stress.runs:,} runs are too few to find the margin for a stock-out risk of {risk}."
    return (
        f"No print margin up to {MOST_MARGIN:,.0%} holds the stock-out risk under {risk} in every case: "
        "the pool runs short of kinds, or waits on a release, whatever its size."
    )


def cases_left_out(stress: Stress) -> list[str]:
    """A sentence for each reason."""
    by_reason: dict[str, list[str]] = {}
    for case, why in stress.left_out.items():
        by_reason.setdefault(why, []).append(f'"{case}"')
    return [f"Left out: {', '.join(cases)}. {why[:1].upper()}{why[1:]}" for why, cases in by_reason.items()]


def width_of(columns: Iterable[Sequence[str]]) -> int:
    """Of a table, as the console draws it."""
    return sum(max(map(len, column)) + 3 for column in columns) - 3
