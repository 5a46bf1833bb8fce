"""A party's rules and assumptions in plain words."""

from collections import defaultdict
from typing import Any

from des.core.errors import InputError
from des.core.model import Replay
from des.core.wording import number, percent
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.views.seats import seat_list
from des.present.blocks import Card

_RESTEAL = {
    "not-this-round": "A gift can be taken only once in a round.",
    "not-straight-back": "You cannot take back the gift that was just taken from you.",
    "any": "A gift can be taken straight back.",
}


def party_of(answer: Any, kind: type = object) -> WhiteElephant:
    """The party that an answer is about. A user may hand a plot any other kind of answer, and is told so."""
    if not isinstance(answer, kind) or not isinstance(game := getattr(answer, "model", None), WhiteElephant):
        example = "result.replay(0)" if kind is Replay else "des.run(game)"
        raise InputError(f"this plot needs a {kind.__name__} of a White Elephant game, such as {example}.")
    return game


def rules_card(game: WhiteElephant) -> Card:
    """How to play, as steps and rules to read out to the guests."""
    rules = game.rules
    closers = seat_list(range(1, rules.second_turns + 1))
    if rules.second_turns > 1:
        closers = f"each of {closers}, in order,"
    closing = f"When everyone has a gift, {closers} may swap theirs for another."
    turns = {
        "steal-or-open": [
            "On your turn, open a wrapped gift or steal an open one.",
            "If you are robbed, open a wrapped gift. That ends the round."
            if rules.steals_per_round == 1
            else "If you are robbed, you go next: open or steal. The round ends when someone opens a gift.",
        ],
        "open-then-swap": ["On your turn, open a wrapped gift. Then keep it, or swap it for someone else's."],
    }
    endings = {
        "none": "The game ends when everyone has a gift and has had their turn.",
        "swap": f"{closing} Then the game ends.",
        "chain": f"{closing} Whoever loses a gift that way may swap too, until someone keeps what they have.",
        "reverse": "When everyone has a gift, each seat may swap once, from last to first. Then the game ends.",
    }
    start = f"Pile up the wrapped gifts, {game.gift_count} in all. Take turns by seat, from 1 to {game.players}."
    return Card(game.title, [start, *turns[rules.turn], *_limits(game), endings[rules.ending]])


def _limits(game: WhiteElephant) -> list[str]:
    rules, chains = game.rules, game.rules.turn == "steal-or-open" or game.rules.ending == "chain"
    swaps = rules.turn == "open-then-swap" or rules.ending != "none"
    frozen = "nobody can take it, and its holder cannot swap it" if swaps else "nobody can take it"
    limits = [
        (rules.steals_per_gift, f"A gift that has been taken {{}} is frozen: {frozen}."),
        (rules.steals_per_gift_per_round, "A gift that has been taken {} in a round is safe until that round ends."),
        (rules.steals_per_round, "Once gifts have been taken {} in a round, no more can be until the next."),
        (rules.times_robbed, "Anyone who has been robbed {} cannot be robbed again."),
    ]
    if any(limit == 0 for limit, _ in limits):
        return ["At this party, no gift can be taken from anyone."]
    homes = "; ".join(seat_list(seats) for seats in game.households if len(seats) > 1)
    others = [
        (chains and rules.steals_per_round != 1, _RESTEAL[rules.resteal]),
        (rules.steals_per_gift == "unlimited", "There is no limit on how often a gift changes hands in the game."),
        (rules.stale_lock, "Whoever starts a round cannot take a gift that was taken in the round before."),
        (homes, f"You cannot take a gift from your own household: {homes}."),
        (rules.takeable, f'The house rule "{_name(rules.takeable)}" must allow whatever is taken.'),
        (rules.own_gift == "avoided", "Do not open the gift that you brought, unless it is the last."),
    ]
    return [
        *(words.format({1: "once", 2: "twice"}.get(n, f"{n} times")) for n, words in limits if isinstance(n, int)),
        *(words for applies, words in others if applies),
    ]


def assumptions(game: WhiteElephant) -> list[str]:
    """What a simulation takes the guests and the clock to be like."""
    timing, seats = game.timing, defaultdict[str, list[int]](list)
    mix = game.strategies.mix or ()
    drawn = ", ".join(f"{part.title} {percent(part.share / sum(one.share for one in mix))}" for part in mix)
    for seat, strategy in enumerate(game.seat_strategies, 1):
        seats[strategy.title if strategy else f"drawn for each game ({drawn})"].append(seat)
    strategies = f"Strategies: {'; '.join(f'{seat_list(held)}, {name}' for name, held in seats.items())}."
    if game.strategies.ties == "earliest-seat":
        strategies += " Between equal gifts, a player robs the earliest seat."
    times = f"{timing.open_seconds:g} seconds, a steal or swap {timing.steal_seconds:g}"
    return [_tastes(game), strategies, f"Opening takes {times}, and a pass {timing.pass_seconds:g}."]


def _tastes(game: WhiteElephant) -> str:
    tastes = game.tastes
    if tastes.function is not None:
        return f'Utility is drawn by the function "{_name(tastes.function)}".'
    if tastes.ratings is not None:
        return "Utility is each guest's own rating of a gift."
    if tastes.values is not None:
        return f"Everyone values the gifts alike: {', '.join(map(number, tastes.values))}."
    lumpy = "" if tastes.hits is None else f" {percent(tastes.hits)} of gifts are hits, and the rest duds."
    quality = percent(tastes.shared)
    return f"Utility runs from 0 to 1. {quality} of it is the gift's quality, and the rest personal taste.{lumpy}"


def _name(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def guest_name(game: WhiteElephant, seat: int) -> str:
    return game.guests[seat - 1] if game.guests else f"Seat {seat}"


def gift_name(game: WhiteElephant, gift: int) -> str:
    return game.gift_names[gift - 1] if game.gift_names else f"gift {gift}"
