"""Pilot runs of the moments alone, from which those of a game that has plenty are counted.

Moments wait in a queue, and visits come as a Poisson stream. Nobody has a hand, so a pilot takes millions of moments
in a moment. Time is in hours here.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from des.core.jit import rule
from des.core.loops import cached_loop
from des.core.streams import branch, uniform
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.terms import Terms, TermsOfGame, is_opened, with_free_tickets
from des.games.promotion.engines.bulk.visitors import count_up_to
from des.games.promotion.rules import SOURCES
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.spec.prizes import Prize
from des.games.promotion.spec.promotion import PromotionSpec

# So many moments in all the repeats of a pilot fix a chance of one half to 0.03%.
_MOMENTS, _MOMENTS_A_REPEAT, _MOMENTS_A_BLOCK = 3e6, 1.5e6, 100
_FEWEST_OF_A_PRIZE = 100_000
_MOST_FOR_FEW_WINS = 4  # times as many moments, where most of them lapse
_PLACES = 16  # in a visit; later tickets are taken together
_BRIEF, _VISITS_A_WINDOW = 10 / 3_600, 200
_QUEUE = np.dtype(
    [(name, "i8") for name in ("prize", "cap", "hour", "drawn", "is_real", "real_wins", "in_visit")]
    + [(name, "f8") for name in ("window", "stock", "real_share", "passed", "head")]
)


class Measured(NamedTuple):
    """What a pilot finds, at the game's own size. Prizes are those of moments."""

    by_hour: np.ndarray
    """[prize, group, hour]: the mean wins so far."""
    by_player: np.ndarray
    """[prize, row, day]: the same, for one player."""
    share_won: np.ndarray
    """[prize, group, day]: of the moments that fall on that day."""
    covariance: np.ndarray
    """Of the wins of each prize and group, once it is known how many moments fall on each day."""
    waiting: np.ndarray
    """[row, day]: the chance that a visit finds a moment that it may win."""


class _Streams(NamedTuple):
    queues: np.ndarray
    """For each prize. Its `head` is the time of its earliest moment that is neither won nor known to have lapsed."""
    fallen: np.ndarray
    """[prize, hour]: the mean moments so far."""
    visits: np.ndarray
    """By hour."""
    ends: np.ndarray
    """[day, kind of visit]: the running total of their chances."""
    tickets: np.ndarray
    row: np.ndarray
    """By kind of visit."""
    terms: Terms


class _Tally(NamedTuple):
    fell: np.ndarray
    """[repeat, block of time, prize]. This and the next leave out the moments that are not real."""
    won: np.ndarray
    """[repeat, block in which it fell, prize, group]."""
    by_hour: np.ndarray
    by_place: np.ndarray
    """[day, group, the ticket's place in its visit, prize]."""
    first: np.ndarray
    """[day, group]: the visits whose first ticket won."""
    moments: np.ndarray
    """By prize: all that fell."""


def moments_by_hour(game: PromotionSpec, prize: Prize) -> np.ndarray:
    """[day, hour]: the mean that fall."""
    assert prize.moments
    (first, last), (opens, lasts) = game.moment_days(prize), prize.moments.part_of_day
    by_hour = np.zeros((game.days, 24))
    by_hour[first - 1 : last] = np.diff(np.clip(np.arange(25) / 24 - opens, 0, lasts))
    return by_hour * game.moment_count(prize) / by_hour.sum()


class Pilot:
    def __init__(self, game: PromotionSpec, earners: Earners, terms: TermsOfGame) -> None:
        self._earners, self._groups = earners, terms.groups
        timed = [(index, prize) for index, prize in enumerate(game.prizes) if prize.moments]
        self.falling = np.array([moments_by_hour(game, prize) for _, prize in timed])
        """[prize, day, hour]."""
        hours = np.array(game.players.hours or np.ones(24), float)
        self._visits = np.outer(earners.visits @ earners.expected, hours / hours.sum()).ravel()
        self._queues = queues = np.zeros(len(timed), _QUEUE)
        for queue, (index, prize) in zip(queues, timed, strict=True):
            assert prize.moments
            queue["prize"], queue["cap"] = index, prize.per_player or 2**62
            queue["window"] = (prize.moments.window or math.inf) / 3_600
            queue["stock"] = math.inf if prize.limit is None else prize.limit
        counts = self.falling.sum(axis=(1, 2))
        self._scale = scale = _scale(counts.sum(), queues["window"], self._visits * game.forecast.turnout.low)
        met = -np.expm1(-np.outer(queues["window"].clip(max=24), self._visits)) * self.falling.reshape(len(timed), -1)
        moments = _MOMENTS * np.clip(counts.sum() / (2 * met.sum() + 1e-9), 1, _MOST_FOR_FEW_WINS)
        queues["window"] = np.minimum(queues["window"] * scale, np.maximum(queues["window"], _BRIEF))
        queues["stock"] /= scale
        self._repeats = max(2, round(moments * scale / counts.sum()))
        self._blocks_a_day = max(1, int(counts.sum() / scale / game.days / _MOMENTS_A_BLOCK))
        # A scarcer prize gets further moments that are not real: they wait in the queue, but take no ticket to win.
        wanted = max(moments / 2 / len(timed), _FEWEST_OF_A_PRIZE)
        queues["real_share"] = np.minimum(counts / scale * self._repeats / wanted, 1)

    def measure(self, level: float, terms: Terms, key: int) -> Measured:
        """At this turnout."""
        earners, (tickets, chances), queues = self._earners, self._earners.daily, self._queues
        days, prizes, groups = len(tickets), len(queues), len(self._groups)
        tickets, real_share = tickets * earners.boosts[:, None, None], queues["real_share"]
        falling = self.falling.reshape(prizes, -1) / (self._scale * real_share[:, None])
        streams = _Streams(
            queues.copy(),
            np.pad(falling.cumsum(axis=1), ((0, 0), (1, 0))),
            self._visits * level / self._scale,
            (chances * (tickets > 0) * earners.expected[:, None]).reshape(days, -1).cumsum(axis=1),
            tickets.reshape(days, -1),
            np.arange(tickets.shape[1]).repeat(tickets.shape[2]),
            terms,
        )
        blocks = self._repeats, days * self._blocks_a_day, prizes
        shapes = blocks, (*blocks, groups), (prizes, groups, 24 * days), (days, groups, _PLACES, prizes), (days, groups)
        tally = _Tally(*(np.zeros(shape, np.int32) for shape in (*shapes, prizes)))
        _play_pilot(streams, tally, key)

        to_size = self.falling.sum(axis=(1, 2)) / tally.moments
        places = [(chances * (tickets > place)).sum(axis=2) for place in range(_PLACES - 1)]
        places.append((chances * (tickets - (_PLACES - 1)).clip(0)).sum(axis=2))
        mine = np.stack(places, axis=-1)  # [day, row, place]: one player's mean tickets
        all_theirs = np.einsum("gr,r,drj->dgj", self._groups, earners.expected * level, mine) + 1e-300
        chance = tally.by_place * to_size / all_theirs[..., None]
        by_player = np.einsum("drjp,drj->prd", chance[:, terms.group_of], mine)
        first = (tally.first * self._scale / self._repeats / all_theirs[..., 0]).T[terms.group_of]
        share_won, covariance = _variation(tally, days)
        return Measured(
            np.pad(tally.by_hour.cumsum(axis=2) * to_size[:, None, None], ((0, 0), (0, 0), (1, 0))),
            np.pad(by_player.cumsum(axis=2), ((0, 0), (0, 0), (1, 0))),
            share_won,
            covariance * self._scale,
            first / np.maximum(terms.open_rate, 1e-300)[:, None],
        )


def _scale(moments: float, windows: np.ndarray, visits: np.ndarray) -> float:
    """How many times fewer visits and moments a pilot may have, and still lose the same share of the moments.

    A window is lengthened to match, as long as it stays brief beside an hour. Any other must still see many visits.
    """
    quietest = visits[visits > 0].min(initial=1e18)
    allowed = np.maximum(_BRIEF / windows, quietest * np.maximum(windows, _BRIEF) / _VISITS_A_WINDOW)
    return float(max(1, min(moments / _MOMENTS_A_REPEAT, allowed.min())))


def _variation(tally: _Tally, days: int) -> tuple[np.ndarray, np.ndarray]:
    """The share of each day's moments that are won, and the covariance of the wins that is left.

    Blocks of time are nearly independent, so their covariances add up. A pilot's number of moments is a Poisson
    count, where a game's is fixed, so what that explains is taken out by regression.
    """
    repeats, _, prizes, groups = tally.won.shape
    fell, won = tally.fell.reshape(repeats, days, -1, prizes, 1), tally.won.reshape(repeats, days, -1, prizes, groups)
    share_won = won.sum(axis=(0, 2), keepdims=True) / np.maximum(fell.sum(axis=(0, 2), keepdims=True), 1)
    fell, rest = (each - each.mean(axis=0) for each in (fell, won - share_won * fell))
    fell, rest = fell.reshape(-1, prizes), rest.reshape(-1, prizes * groups)
    rest = rest - fell @ np.linalg.lstsq(fell.T @ fell, fell.T @ rest)[0]
    return share_won[0, :, 0].transpose(1, 2, 0), rest.T @ rest / (repeats - 1)


@rule
def _block_of(streams: _Streams, tally: _Tally, time: float) -> int:
    return min(int(time / len(streams.visits) * tally.fell.shape[1]), tally.fell.shape[1] - 1)


@rule
def _next_moment(streams: _Streams, tally: _Tally, repeat: int, index: int, key: int) -> None:
    """The head of this queue is won, or has lapsed."""
    queue, fallen, own_key = streams.queues[index], streams.fallen, branch(key, index)
    queue["passed"] -= math.log(1 - uniform(own_key, 2 * queue["drawn"]))
    queue["is_real"] = uniform(own_key, 2 * queue["drawn"] + 1) < queue["real_share"]
    queue["drawn"] += 1
    if queue["passed"] >= fallen[index, -1]:
        queue["head"] = math.inf
        return
    while fallen[index, queue["hour"] + 1] <= queue["passed"]:
        queue["hour"] += 1
    before, after = fallen[index, queue["hour"]], fallen[index, queue["hour"] + 1]
    queue["head"] = queue["hour"] + (queue["passed"] - before) / (after - before)
    tally.fell[repeat, _block_of(streams, tally, queue["head"]), index] += queue["is_real"]
    tally.moments[index] += 1


@rule
def _earliest_waiting(streams: _Streams, row: int, time: float) -> int:
    best, earliest = NOTHING, time
    for index in range(len(streams.queues)):
        queue = streams.queues[index]
        if (
            queue["head"] <= earliest
            and queue["in_visit"] < queue["cap"]
            and streams.terms.may_win[row, queue["prize"]]
        ):
            best, earliest = index, queue["head"]
    return best


@rule
def _visit(streams: Any, tally: _Tally, repeat: int, time: float, key: int, moments_key: int) -> None:
    day, terms = int(time) // 24, streams.terms
    kind = count_up_to(streams.ends[day], uniform(key, 1) * streams.ends[day, -1])
    row = streams.row[kind]
    group = terms.group_of[row]
    for place in range(streams.tickets[day, kind]):
        opened = with_free_tickets(terms, row, branch(key, 2 + place)) * is_opened(terms, row, key, day, place)
        left = opened
        while left:
            index = _earliest_waiting(streams, row, time)
            if index == NOTHING:
                return
            queue = streams.queues[index]
            tally.won[repeat, _block_of(streams, tally, queue["head"]), index, group] += queue["is_real"]
            tally.by_hour[index, group, int(time)] += 1
            tally.by_place[day, group, min(place, _PLACES - 1), index] += 1
            # Wins are still noted once the stock is gone, since each run finds its own time for that.
            if queue["is_real"] and queue["real_wins"] < queue["stock"]:
                tally.first[day, group] += place == 0 and left == opened
                queue["real_wins"] += 1
                queue["in_visit"] += 1
                left -= 1
            _next_moment(streams, tally, repeat, index, moments_key)


@cached_loop(SOURCES)
def _play_pilot(streams: _Streams, tally: _Tally, key: int) -> None:
    queues, hours = streams.queues, len(streams.visits)
    for repeat in range(len(tally.fell)):
        moments_key, visits_key, visit = branch(key, 2 * repeat), branch(key, 2 * repeat + 1), 0
        for queue in queues:
            queue["hour"], queue["drawn"], queue["real_wins"], queue["passed"], queue["head"] = 0, 0, 0, 0, -math.inf
        hour, time = 0, 0.0
        while hour <= hours:
            earliest = math.inf
            for index in range(len(queues)):
                queue = queues[index]
                queue["in_visit"] = 0
                while queue["head"] < 0 or (hour == hours and queue["head"] < math.inf):
                    _next_moment(streams, tally, repeat, index, moments_key)
                earliest = min(earliest, queue["head"])
            # Visits are drawn only while a moment waits. Their stream has no memory, so it starts afresh at any time.
            own_key, visit = branch(visits_key, visit), visit + 1
            time = max(time, earliest) - math.log(1 - uniform(own_key, 0)) / streams.visits[min(hour, hours - 1)]
            if not time < hour + 1:
                hour, time = hour + 1, hour + 1.0
                continue
            for index in range(len(queues)):
                while queues[index]["head"] + queues[index]["window"] < time:
                    _next_moment(streams, tally, repeat, index, moments_key)
            _visit(streams, tally, repeat, time, own_key, moments_key)
