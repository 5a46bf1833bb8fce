"""Looking inside a promotion under way: the hands as they stand, and what an honest pool would have dealt."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from des.core.keys import quoted
from des.games.promotion.engines import compiled, processes
from des.games.promotion.engines.setup import Setup, set_up
from des.games.promotion.rules.ledger import Ledger
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.spec.history import History
from des.games.promotion.spec.promotion import PromotionSpec

_GUESSES_AT_THE_PAST = 15


def _play_the_past(setup: Setup, seed: int, runs: int = 1) -> Ledger:
    """The actuals and no more. The hands are left as the last run had them."""
    game, books, setup = setup.game, setup.ledgers(runs), setup.for_run(seed, 0)
    stopped = setup.state._replace(habits=setup.state.habits._replace(days_gone=game.days))
    (compiled if game.compiles else processes).loop_of(game)(replace(setup, state=stopped), books, seed, range(runs))
    return books


def grand_prizes_gone(game: PromotionSpec) -> np.ndarray:
    """When the actuals used up the grand prizes, or infinity, in some guesses at who trades and buys, in order."""
    return np.sort(_play_the_past(set_up(game, 0), 0, _GUESSES_AT_THE_PAST).sold_out_at[:, -2])


def each_alone(game: PromotionSpec) -> PromotionSpec:
    """Without what the actuals leave to chance: who trades, and who would buy missing pieces."""
    prizes = {f"prizes.{quoted(prize.name)}": prize for prize in game.prizes} | {"grand_prize": game.grand_prize}
    unsure = [key for key, prize in prizes.items() if prize and prize.buy_missing and prize.buy_missing.chance < 1]
    return game.vary(dict.fromkeys(["trading", *(f"{key}.buy_missing" for key in unsure)]))


def one_piece_away(setup: Setup, seed: int) -> pd.DataFrame:
    """Who, after the actuals, would win a set or the board by one more piece. Give it a game of `each_alone`."""
    game = setup.game
    assert game.so_far
    books, names = _play_the_past(setup, seed), np.array(list(game.pieces), object)
    found = [np.column_stack(columns) for columns in _near_wins(setup, books)]
    who, prize, piece = np.vstack([np.zeros((0, 3), int), *found]).T
    columns = {"player": game.so_far.actuals.ids[who], "prize": np.array(game.prize_names, object)[prize]}
    near = pd.DataFrame(columns | {"piece": names[piece], "copies_left": pd.array([None] * len(who), "Int64")})
    if (released := game.released_by_day) is not None:
        near["copies_left"] = pd.array((released[-1] - books.issued[0])[piece], "Int64")
        if game.releases:
            near["held_back"] = (released[-1] - released[game.so_far.day - 1])[piece]
    return near


def _near_wins(setup: Setup, books: Ledger) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each set that can still be won: the players, the prize, and the piece that would win it."""
    game, prizes, hands, wins = setup.game, setup.state.prizes, setup.state.hands, books.wins[0]
    seen = len(setup.state.script.earned)
    for way, (listed, _, first, stop) in enumerate(prizes.ways[:-1].tolist()):
        prize = listed + int(listed == prizes.grand and wins[listed] >= prizes.terms[listed]["limit"])
        terms, (pieces, copies) = prizes.terms[prize], prizes.needs[first:stop].T.astype(int)
        if (len(pieces) == 1 and prize < len(game.prizes)) or wins[prize] >= terms["limit"]:
            continue
        may_win = hands.lacking[:seen, way] <= 1
        if terms["counter"] != NOTHING:
            may_win &= hands.counters[:seen, terms["counter"]] < terms["per_player"]
        who = np.flatnonzero(may_win)
        short = np.maximum(copies * (hands.counted[who, way, None] + 1) - hands.held[np.ix_(who, pieces)], 0)
        up_to, for_sale = np.zeros((len(who), 1)), np.zeros(len(pieces), bool)
        if setup.extras and (market := setup.extras.buying.market_of_way[way]) != NOTHING:
            buying = setup.extras.buying
            up_to = buying.would_buy[who, market, None] * buying.markets[market]["up_to"]
            for_sale = buying.for_sale[first:stop]
        rest_can_be_bought = (short.sum(axis=1, keepdims=True) - 1 <= up_to) & (
            (short @ ~for_sale)[:, None] == ~for_sale
        )
        row, need = np.nonzero((short > 0) & rest_can_be_bought)
        yield who[row], np.full(len(row), prize), pieces[need]


def honest_draws(game: PromotionSpec, seed: int, runs: int) -> np.ndarray:
    """[run, piece]: the copies that the game's rules deal to the very tickets of the actuals."""
    assert game.so_far
    visits = game.so_far.visits(game.tickets.pieces, game.boost_by_day)
    history = History(game.so_far.actuals.ids, visits.player, visits.day, visits.tickets)
    others = "so_far", "prizes", "grand_prize", "boosts", "trading", "forecast"
    pool = {"pool": {"size": sum(printed.values())}} if (printed := game.print_order) else {}  # a margin would shrink
    setup = set_up(game.vary(dict.fromkeys(others) | pool | {"players": {"history": history}}), seed)
    books = setup.ledgers(runs)
    compiled.loop_of(setup.game)(setup, books, seed, range(runs))
    return books.issued
