"""The compiled engine: game after game in one loop."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from des.core.errors import failure
from des.core.jit import adopt, as_index, by_number, compile_loop, rule, sources_hash
from des.core.model import Batch, Simulator
from des.core.streams import run_key
from des.white_elephant import processes
from des.white_elephant.look_ahead import look_ahead
from des.white_elephant.rules import NOTHING, is_legal, is_opening, is_over, play, start
from des.white_elephant.scores import Scores, blank_scores, figures, score
from des.white_elephant.setup import new_daydream, new_minds, new_party, new_pile
from des.white_elephant.spec import WhiteElephant
from des.white_elephant.strategies import LOOK_AHEAD, OWN, look, simple_move, thinking_key
from des.white_elephant.tastes import unwrap_at_random, wrap
from des.white_elephant.turn import Slate, Turn, as_move, new_slate, show


def simulator(game: WhiteElephant) -> Simulator:
    minds = new_minds(game)
    loop = _compile(game.own_strategies, max(minds.strategy) >= LOOK_AHEAD)
    fresh = new_party(game), new_pile(game), minds, new_party(game), new_daydream(game)
    records, slate = tuple(record.packed() for record in fresh), new_slate(game.players)

    def simulate(seed: int, span: range) -> Batch:
        scores, playing = blank_scores(game, len(span)), np.full(1, NOTHING)
        try:
            loop(records, slate, scores, playing, seed, span.start)
        except Exception as error:
            if (run := int(playing[0])) == NOTHING:
                raise
            processes.simulator(game)(seed, range(run, run + 1))  # fails alike, and can say which move was wrong
            raise failure(game.title, seed, run, error) from error
        return figures(game, scores)

    return simulate


def _checked(strategy: Callable[[Turn], int]) -> Callable[[Turn], int]:
    own = adopt(strategy)
    return rule(lambda turn: as_move(own(turn)))


@lru_cache(maxsize=16)
def _compile(own_strategies: tuple[Callable[[Turn], int], ...], elaborate: bool) -> Callable[..., Any]:
    """Without `elaborate` the loop knows the simple strategies alone, and so compiles and runs faster."""
    sources, own_move = sources_hash("white_elephant"), by_number([_checked(own) for own in own_strategies])

    def loop(
        records: tuple[Any, ...], slate: Slate, scores: Scores, playing: np.ndarray, seed: int, first: int
    ) -> None:
        _ = sources
        party, pile, minds, twin, dream = records[0][0], records[1][0], records[2][0], records[3][0], records[4][0]
        for index in range(len(scores.steals)):
            playing[0] = first + index
            start(party)
            wrap(party, pile, run_key(seed, first + index))
            while not is_over(party):
                seen, key, seat = look(party, pile.worth), pile.choice_key, as_index(party.actor)
                strategy = minds.strategy[seat]
                if not elaborate or strategy < LOOK_AHEAD or seen.options == 0:
                    move = simple_move(party, strategy, minds.setting[seat], seen, key)
                elif strategy == LOOK_AHEAD:
                    move = look_ahead(party, minds, seen, thinking_key(party, key), twin, dream)
                else:
                    move = own_move(strategy - OWN, show(party, seen, key, slate))
                    if not is_legal(party, move):
                        raise ValueError("illegal move.")
                if is_opening(party, move):
                    unwrap_at_random(party, pile)
                play(party, move)
            score(party, pile, scores, index)

    return compile_loop(loop, built_in=not own_strategies)
