"""A promotion's settings in sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from des.core.wording import number, percent
from des.games.promotion.game import Promotion
from des.games.promotion.spec.parts import Pity
from des.games.promotion.spec.players import Segment
from des.games.promotion.spec.prizes import BuyMissing, Prize
from des.games.promotion.views.units import Units

_PACING = {
    "spread": "spread at random over the days",
    "early": "as early as they can",
    "late": "as late as they can",
}
_TRADING = {"pool": "pool their pieces", "pass-spares": "pass on their spares"}
_MOST_NAMED = 14


def promotion_assumptions(game: Promotion) -> list[str]:
    units, what = Units(game), "pieces" if game.has_pieces else "plays"
    dates = f", from {units.date(1)} to {units.date(game.days)}" if game.start else ""
    return [
        f"The game lasts {game.days} days{dates}, and is forecast to hand {number(game.forecast_pieces)} {what} to "
        f"{game.players.count:,} players.",
        *_players(game),
        *_calendar(game),
        *_departures(game),
        *(_drawing(game) if game.has_pieces else []),
        *(_prize(game, prize) for prize in game.prizes),
        *_grand_prize(game),
        "Costs are prizes alone: printing, postage and tax are not counted.",
    ]


def _players(game: Promotion) -> list[str]:
    players, what = game.players, Units(game).earned
    if players.earning:
        rows = "; ".join(f"{count:,} earn {total:,}" for total, count in sorted(players.earning.items()) if count)
        return [f"Players earn up to {players.daily_limit} {what} a day, {_PACING[players.pacing]}. In all: {rows}."]
    if players.segments is None:
        return ["Players visit as they did in the history given, and draw fresh pieces."]
    return [_segment(game, position, segment) for position, segment in enumerate(players.segments, 1)]


def _segment(game: Promotion, position: int, segment: Segment) -> str:
    plural = Units(game).earned
    what = plural.removesuffix("s") if segment.pieces_per_visit == 1 else plural
    quitting = f" {percent(segment.quit_chance)} quit once the grand prize is gone." if segment.quit_chance else ""
    return (
        f"{segment.name or f'Segment {position}'}: {segment.count:,} players, who visit on "
        f"{number(sum(segment.chances(game.days)))} days on average "
        f"and earn {number(segment.pieces_per_visit)} {what} a visit.{quitting}"
    )


def _calendar(game: Promotion) -> list[str]:
    boosted = defaultdict[int, list[int]](list)
    for day, times in enumerate(game.boost_by_day, 1):
        boosted[times].append(day)
    sentences = [
        f"A visit earns {times} times as much {_on(game, days)}."
        for times, days in sorted(boosted.items())
        if times > 1
    ]
    sentences += _releases(game)
    if hours := game.players.hours:
        sentences.append(f"Visits follow the hours given, and peak from {hours.index(max(hours))}:00.")
    return sentences


def _on(game: Promotion, days: list[int]) -> str:
    listed = _some(map(Units(game).day, days))
    return f"on {listed}" if game.start else f"on day {listed}"


def _releases(game: Promotion) -> list[str]:
    """A sentence for each piece that is held back."""
    names, printed, held = list(game.pieces), game.print_order or {}, game.held_back
    days_by_copies: dict[str, dict[int, list[int]]] = {name: {} for name in held}
    for day, piece, copies in game.release_schedule:
        if day > 1:
            days_by_copies[names[piece]].setdefault(copies, []).append(day)
    sentences = []
    for name, words in Units(game).held_back().items():
        joining = [
            f"{copies:,}{' a day' if len(days) > 1 else ''} {_on(game, days)}"
            for copies, days in days_by_copies[name].items()
        ]
        if at_first := printed[name] - held[name]:
            joining.insert(0, f"{at_first:,} from the start")
        sentences.append(f"{name}: {words}. The pool gets {'; '.join(joining)}.")
    return sentences


def _drawing(game: Promotion) -> list[str]:
    source, tickets = "those left in one pool" if game.print_order else "an unlimited pool", game.tickets
    sentences = [f"Each piece is drawn at random from {source}."]
    if tickets.pieces > 1:
        sentences.append(f"A ticket holds {tickets.pieces} {'different pieces' if tickets.distinct else 'pieces'}.")
    return [*sentences, _pity(game.pity)] if game.pity else sentences


def _pity(pity: Pity) -> str:
    words = f"Each player's draws are counted since their last {_some(pity.pieces, ' or ')}."
    if pity.step:
        words += f" From draw {pity.soft_from}, each adds {percent(pity.step)} to the chance."
    if pity.hard:
        words += f" Draw {pity.hard} is sure to be one."
    if pity.guarantee:
        words += f" After any other of them, the next is {pity.guarantee}."
    return words


def _departures(game: Promotion) -> list[str]:
    forecast, trading, turnout = game.forecast, game.trading, game.forecast.turnout
    scales = {"Pieces earned": forecast.intensity, "The heaviest tenth of players": forecast.top_tenth}
    sentences = [f"{what} are {scale:g} times the forecast." for what, scale in scales.items() if scale != 1]
    if turnout.low < turnout.high:
        sentences.append(
            f"Turnout is {turnout.low:g} to {turnout.high:g} times the forecast, most likely {turnout.likely:g}."
        )
    else:
        sentences.append(
            "Turnout is as forecast." if turnout.likely == 1 else f"Turnout is {turnout.likely:g} times the forecast."
        )
    if trading.happens:
        sentences.append(
            f"{percent(trading.share)} of players {_TRADING[trading.mode]} in groups of {trading.group_size}."
        )
    elif game.has_pieces:
        sentences.append("Nobody trades pieces.")
    if game.so_far:
        sentences.append(f"Days 1 to {game.so_far.day} are as they really happened. The rest follows the pace so far.")
    if game.processes:
        sentences.append("The game has processes of its author's own, which the odds and the ceiling do not allow for.")
    return sentences


def _some(names: Iterable[str], joint: str = ", ") -> str:
    listed = list(names)
    more = f" and {len(listed) - _MOST_NAMED:,} more" if len(listed) > _MOST_NAMED else ""
    return joint.join(listed[:_MOST_NAMED]) + more


def _listed(pieces: Iterable[str]) -> str:
    return _some(name if copies == 1 else f"{copies} of {name}" for name, copies in Counter(pieces).items())


def _pays(units: Units, value: float, cost: float | None) -> str:
    return units.cents(value) + ("" if cost is None else f", at a cost of {units.cents(cost)},")


def _buying(units: Units, terms: BuyMissing | None) -> str:
    if terms is None:
        return ""
    among = f", among {_some(terms.of)}," if terms.of else ""
    price = f" at {units.cents(terms.price)} each" if terms.price else ""
    return f" {percent(terms.chance)} of players would buy up to {terms.up_to} missing pieces{among}{price} to finish."


def _prize(game: Promotion, prize: Prize) -> str:
    units, how = Units(game), "by a rule of its own"
    if prize.needs:
        how = f"for {_listed(prize.needs)}"
    elif prize.of:
        how = f"for every {prize.copies} copies of any one of {_listed(prize.of)}"
    elif moments := prize.moments:
        first, last = map(units.day_in_words, game.moment_days(prize))
        wait = f"{moments.window:,g} seconds" if moments.window else "until the close"
        how = f"at {moments.count:,} random moments from {first} to {last}, each of which waits {wait} for a play"
    words = f"{prize.name} pays {_pays(units, prize.value, prize.cost)} {how}."
    if prize.per_player:
        words += f" At most {prize.per_player} for each player."
    if prize.limit is not None:
        words += f" The stock is {prize.limit}."
    if prize.surrender:
        words += " The pieces are handed in."
    if prize.claim_rate < 1:
        words += f" {percent(prize.claim_rate)} of wins are claimed."
    return words + _buying(units, prize.buy_missing)


def _grand_prize(game: Promotion) -> list[str]:
    if not (grand := game.grand_prize):
        return []
    units, needs = Units(game), _listed(grand.needs) if grand.needs else "one of every piece"
    who = "the first player" if grand.limit == 1 else f"each of the first {grand.limit:,} players"
    ending = (
        "A drawing at the close pays any that is not won." if grand.guaranteed else "If it is not won, it is not paid."
    )
    first, later = _pays(units, grand.value, grand.cost), _pays(units, grand.later_value, grand.later_cost)
    return [
        f"The grand prize pays {first} to {who} to hold {needs}, and {later} to each later one. "
        f"{ending}{_buying(units, grand.buy_missing)}"
    ]
