"""A promotion's prizes in sentences, for its assumptions and for the terms under its prize chart."""

from collections import Counter
from collections.abc import Iterable, Mapping

from des.core.wording import how_many, listed, percent
from des.games.promotion.game import Promotion
from des.games.promotion.spec.parts import Pity
from des.games.promotion.spec.prizes import BuyMissing, Prize
from des.games.promotion.spec.values import RateRange
from des.games.promotion.views.units import Units, some

_PERIODS = {"game": "in the whole game", "week": "a week", "day": "a day"}
_ENTRIES = {
    "tickets": "Each {one} is an entry",
    "losing-tickets": "Each {one} that wins nothing is an entry",
    "players": "Each player who plays has one entry",
}


def rate_in_words(rate: RateRange) -> str:
    if rate.low == rate.high:
        return percent(rate.likely)
    return f"{percent(rate.low)} to {percent(rate.high)}, most likely {percent(rate.likely)},"


def prize_in_words(game: Promotion, prize: Prize) -> str:
    units, how = Units(game), "by a rule of its own"
    if prize.needs:
        how = f"for {_pieces(prize.needs)}"
    elif prize.of:
        how = f"for every {prize.copies} copies of any one of {_pieces(prize.of)}"
    elif prize.moments:
        how = f"at {moments_in_words(game, prize)}"
    elif prize.drawing:
        how = f"to {drawing_in_words(game, prize)}"
    sentences = [f"{prize.name} pays {_pays(units, prize.value, prize.cost)} {how}.", *terms_of(game, prize)]
    if prize.claims.low < 1:
        sentences.append(f"{rate_in_words(prize.claims)} of wins are claimed.")
    return " ".join(sentences) + _buying(units, prize.buy_missing)


def terms_of(game: Promotion, prize: Prize) -> list[str]:
    """What official rules must say of a prize, beside how it is won."""
    barred = [name for name, may_win in zip(game.segment_names, game.may_win(prize), strict=False) if not may_win]
    terms = {
        f"{listed(barred)} cannot win it.": barred,
        f"At most {prize.per_player} for each player.": prize.per_player,
        f"The stock is {prize.limit}.": prize.limit is not None,
        "A second-chance drawing at the close gives away any that are not won or not claimed.": prize.guaranteed,
        "The pieces are handed in.": prize.surrender,
        f"A claimed win earns {how_many(prize.gives_tickets or 0, 'free ticket')} at once.": prize.gives_tickets,
    }
    return [sentence for sentence, applies in terms.items() if applies]


def moments_in_words(game: Promotion, prize: Prize) -> str:
    moments = prize.moments
    assert moments
    first, last = map(Units(game).day_in_words, game.moment_days(prize))
    count = how_many(moments.each_day or moments.count or 0, "random moment") + (" a day" if moments.each_day else "")
    hours = f", between {_clock(moments.hours[0])} and {_clock(moments.hours[1])}" if moments.hours else ""
    wait = f"{moments.window:,g} seconds" if moments.window else "until the close"
    return f"{count} from {first} to {last}{hours}, each of which waits {wait} for a play"


def _clock(hour: float) -> str:
    return "{}:{:02}".format(*divmod(round(hour * 60), 60))


def drawing_in_words(game: Promotion, prize: Prize) -> str:
    """It follows "pays $500 to", and leaves off its last full stop."""
    drawing = prize.drawing
    assert drawing
    units, days = Units(game), game.drawing_days(prize)
    held = f"{how_many(drawing.winners, 'winner')} of {'each' if len(days) > 1 else 'a'} drawing, {units.on(days)}"
    if isinstance(drawing.entries, str):
        entries = _ENTRIES[drawing.entries].format(one=units.earned.removesuffix("s"))
    else:
        entries = f"Each {some(drawing.entries, ' or ')} is an entry"
    sentences = [held, entries]
    if weights := [f"{weight} for {segment}" for segment, weight in (drawing.weights or {}).items() if weight > 1]:
        sentences.append(f"An entry counts as {listed(weights)}")
    if drawing.present:
        sentences.append("A winner must have come that day")
    if len(days) > 1:
        sentences.append("Entries carry over" if drawing.carry_over else "Each drawing starts afresh")
    return ". ".join(sentences)


def pity_in_words(pity: Pity) -> str:
    words = f"Each player's draws are counted since their last {some(pity.pieces, ' or ')}."
    if pity.step:
        words += f" From draw {pity.soft_from}, each adds {percent(pity.step)} to the chance."
    if pity.hard:
        words += f" Draw {pity.hard} is sure to be one."
    if pity.guarantee:
        words += f" After any other of them, the next is {pity.guarantee}."
    if pity.start:
        words += f" The count starts at {pity.start}."
    if pity.owed:
        words += f" The first is {pity.guarantee}."
    return words


def caps_in_words(game: Promotion) -> list[str]:
    return [
        f"A player may win at most {cap.per_player:,} {_PERIODS[cap.per]} among {some(cap.prizes)}."
        + (" Weeks are counted from the first day." if cap.per == "week" else "")
        for cap in game.caps
    ]


def grand_prize_in_words(game: Promotion) -> list[str]:
    if not (grand := game.grand_prize):
        return []
    units, needs = Units(game), _pieces(grand.needs) if grand.needs else "one of every piece"
    who = "the first player" if grand.limit == 1 else f"each of the first {grand.limit:,} players"
    ending = (
        "A drawing at the close pays any that is not won." if grand.guaranteed else "If it is not won, it is not paid."
    )
    if grand.claims.low < 1:
        ending += f" {rate_in_words(grand.claims)} of finishers claim, and the others are passed over."
    first, later = _pays(units, grand.value, grand.cost), _pays(units, grand.later_value, grand.later_cost)
    return [
        f"The grand prize pays {first} to {who} to hold {needs}, and {later} to each later one. "
        f"{ending}{_buying(units, grand.buy_missing)}"
    ]


def _pieces(pieces: Iterable[str]) -> str:
    return some(name if copies == 1 else f"{copies} of {name}" for name, copies in Counter(pieces).items())


def _pays(units: Units, value: float | Mapping[str, float], cost: float | Mapping[str, float] | None) -> str:
    return units.amounts(value) + ("" if cost is None else f", at a cost of {units.amounts(cost)},")


def _buying(units: Units, terms: BuyMissing | None) -> str:
    if terms is None:
        return ""
    among = f", among {some(terms.of)}," if terms.of else ""
    price = f" at {units.cents(terms.price)} each" if terms.price else ""
    return f" {percent(terms.chance)} of players would buy up to {terms.up_to} missing pieces{among}{price} to finish."
