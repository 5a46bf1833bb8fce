"""What a reforecast learnt of its players, in words."""

from des.games.promotion.engines.pace import Outlook
from des.games.promotion.engines.pace.outlook import Fit
from des.games.promotion.planning.doubts import dry_days_in_words

_WHAT_WAS_LEARNT = {
    Fit.AS_FORECAST: "Their pace fits the forecast's. The rest follows the pace and the turnout seen.",
    Fit.OTHER_PACE: "Their pace does not fit the forecast's, so the rest follows the pace and the turnout seen.",
    Fit.OTHER_MIX: "What they did does not fit the forecast's mix of players at any pace, so the mix was estimated "
    "again too.",
    Fit.MATCHED: "The rest follows the history's players, scaled to the pace and the turnout seen.",
}


def pace_summary(outlook: Outlook, tickets_issued: int) -> str:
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
    return " ".join([*sentences, _WHAT_WAS_LEARNT[outlook.fit]])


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
