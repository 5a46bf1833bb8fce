"""The report on a White Elephant party."""

from des.core.wording import Columns, estimate, number, percent, tenths
from des.experiments.options import RunOptions
from des.experiments.result import Result
from des.experiments.typical import typical_run
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.views import plots
from des.games.white_elephant.views.words import Seat, assumptions, best_and_worst, moves_text, rules_card, seat_list
from des.report.blocks import Section, Story, chart, grid

_MOST_SEATS_TOLD = 12


def story(result: Result, options: RunOptions) -> Story:
    game = result.model
    assert isinstance(game, WhiteElephant)
    summary, seats = result.summary().to_dict("index"), result.table("seats")
    seats["name"] = (
        [f"{seat}. {guest}" for seat, guest in zip(seats["seat"], seats["guest"], strict=True)]
        if game.guests
        else seats["seat"]
    )
    columns: Columns = {
        "utility": ("Utility", number),
        "favourite": ("Gets their favourite", percent),
        "least_favourite": ("Gets their least favourite", percent),
    }
    length = (
        f"The game takes {estimate(summary['minutes'], style=tenths)} minutes on average, and is over "
        f"within {estimate(summary['minutes'], 'p95', tenths)} minutes 19 times in 20."
    )
    sections = [
        Section(
            "Which seat is best",
            ["Utility is how much a player likes the gift that they take home."],
            [
                chart("Mean utility by seat", plots.seat_utility, result),
                chart("The spread of utility by seat", plots.utility_spread, result),
            ],
            [grid(seats, {"name": ("Seat", str), **columns})],
        ),
        Section(
            "How long it takes",
            [f"There are {estimate(summary['steals'])} steals and swaps in a game, on average."],
            [chart("The spread of the game's length", plots.party_length, result)],
        ),
    ]
    if "strategies" in result.tables:
        drawn = grid(result.table("strategies"), {"strategy": ("Strategy", str), **columns})
        sections.insert(1, Section("Which strategy is best", ["Over the seats that drew each one."], tables=[drawn]))
    if replay := typical_run(result):
        height = min(9, max(3.5, 1.5 + game.players / 6))
        charts = [chart("One game's gifts moving between seats", plots.party_timeline, replay, height=height)]
        moves = [line.text for line in moves_text(replay)] if game.players <= _MOST_SEATS_TOLD else []
        sections.append(
            Section("One game", [f"Run {replay.run} is near the middle in utility and length.", *moves], charts)
        )
    return Story(
        [*_fairness(seats.to_dict("records")), length], sections, [" ".join(rules_card(game)), *assumptions(game)]
    )


def _fairness(seats: list[Seat]) -> list[str]:
    if len(seats) == 1:
        return ["With one player, there is no seat to choose."]
    if (ends := best_and_worst(seats)) is None:
        return ["No seat is clearly better than another in these runs."]
    (best, first), (worst, last) = ends
    return [
        f"The game favours {seat_list(first)}, and is hardest on {seat_list(last)}.",
        f"Seat {best['seat']} goes home with their favourite gift {estimate(best, 'favourite', percent)} of the time, "
        f"against {estimate(worst, 'favourite', percent)} for seat {worst['seat']}.",
    ]
