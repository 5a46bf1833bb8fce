"""What a reforecast learnt of its players, in words."""

import numpy as np

from des.games.promotion.engines.pace import Outlook
from des.games.promotion.engines.pace.outlook import Fit
from des.games.promotion.engines.pace.trend import MOST_GROWTH, Trend
from des.games.promotion.planning.doubts import dry_days_in_words

_WHAT_WAS_LEARNT = {
    Fit.AS_FORECAST: "Each player's pace fits the forecast's. The rest follows the pace and the turnout seen.",
    Fit.OTHER_PACE: "Each player's pace does not fit the forecast's. The rest follows the pace and the turnout seen.",
    Fit.OTHER_MIX: "What they did does not fit the forecast's mix of players at any pace, so the mix was estimated "
    "again too.",
    Fit.MATCHED: "The rest follows the history's players, scaled to the pace and the turnout seen.",
}


def pace_summary(outlook: Outlook, tickets_issued: int, players_by_run: np.ndarray) -> str:
    evidence = outlook.evidence
    game, pieces = evidence.game, len(evidence.so_far.actuals.day)
    on_tickets = f", on {tickets_issued:,} tickets" if game.tickets.pieces > 1 else ""
    sentences = [f"Day 1 is {game.start}."] if game.start else []
    sentences.append(f"{evidence.players:,} players have earned {pieces:,} pieces{on_tickets}.")
    if evidence.dry.any():
        sentences.append(
            f"The pool was empty by the end of {dry_days_in_words(evidence)}. Such days are left out of the pace, and "
            "the players who were turned away are estimated."
        )
    if not evidence.to_come.any():
        return " ".join(sentences)
    if not evidence.tickets.any():
        return " ".join([*sentences, "No other day shows the pace, so the rest follows the forecast."])
    if outlook.tickets_forecast > 0:
        sentences.append(_against_the_forecast(outlook))
    sentences.append(_turnout(players_by_run, evidence.players_forecast))
    if evidence.trend:
        sentences.append(_trend(evidence.trend))
    # A mean pace that matches the forecast's is no fit, if it is rising or falling.
    if not evidence.trend or outlook.fit in (Fit.OTHER_MIX, Fit.MATCHED):
        sentences.append(_WHAT_WAS_LEARNT[outlook.fit])
    return " ".join(sentences)


def _turnout(players_by_run: np.ndarray, forecast: float) -> str:
    players, (low, high) = players_by_run.mean(), np.quantile(players_by_run, [0.025, 0.975])
    return (
        f"The turnout is estimated at {players / forecast:.2f} times the forecast's: {players:,.0f} players in all "
        f"({low:,.0f} to {high:,.0f}), against {forecast:,.0f}."
    )


def _trend(trend: Trend) -> str:
    rising = trend.rate > 0
    low, change, high = np.expm1(trend.rate + trend.error * np.array([-1.96, 0, 1.96]))
    limit = f", or until it is {MOST_GROWTH} times the latest" if rising else ""
    return (
        f"The pace is {'rising' if rising else 'falling'}, by {change:+.1%} a day ({low:+.1%} to {high:+.1%}) against "
        "the game's calendar. The actuals cannot say how long that will last, so the runs range from levelling off "
        f"now to going on to the end{limit}."
    )


def _against_the_forecast(outlook: Outlook) -> str:
    evidence = outlook.evidence
    unit = "tickets" if evidence.game.tickets.pieces > 1 else "pieces"
    tickets = evidence.tickets.sum() / outlook.tickets_forecast
    if not outlook.visits_forecast:
        return f"They earned {tickets:.2f} times the {unit} forecast for these days."
    visits = len(evidence.visits.day) / outlook.visits_forecast
    return (
        f"They made {visits:.2f} times the visits forecast for these days, with {tickets / visits:.2f} times the "
        f"{unit} a visit."
    )
