"""The compiled engine: game after game in one loop."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache
from typing import Any

import numpy as np

from des.core.errors import failure
from des.core.jit import rule
from des.core.loops import compile_loop
from des.core.model import Batch, Simulator
from des.core.own_rules import adopt, by_number
from des.core.streams import run_key
from des.games.white_elephant.engines import processes
from des.games.white_elephant.rules import SOURCES
from des.games.white_elephant.rules.moves import NOTHING
from des.games.white_elephant.rules.own import OwnRules, TurnArrays, as_move, as_verdict
from des.games.white_elephant.rules.rational import Prospects
from des.games.white_elephant.rules.scores import Scores, blank_scores, figures, score
from des.games.white_elephant.rules.setup import new_room, new_turn_arrays, thinking_of
from des.games.white_elephant.rules.steps import Thinking, begin, play_out, random_dice
from des.games.white_elephant.spec.party import PartySpec

Function = Callable[..., Any]


def simulator(game: PartySpec, prospects: Prospects | None) -> Simulator:
    loop = _compile(tuple(map(adopt, game.own_strategies)), *house_rule_and_tastes(game), thinking_of(game))
    block, arrays = new_room(game, prospects).packed(), new_turn_arrays(game) if game.own_strategies else None

    def simulate(seed: int, span: range) -> Batch:
        scores, playing = blank_scores(game, len(span)), np.full(1, NOTHING)
        try:
            if game.rollouts:
                loop(block, arrays, blank_scores(game, 0), playing, seed, 0)  # compiles where Ctrl-C can stop it
                _interruptibly(lambda: loop(block, arrays, scores, playing, seed, span.start), block)
            else:
                loop(block, arrays, scores, playing, seed, span.start)
        except Exception as error:
            if (run := int(playing[0])) == NOTHING:
                raise
            raise explained(game, prospects, seed, run, error) from error
        return figures(game, scores)

    return simulate


def explained(game: PartySpec, prospects: Prospects | None, seed: int, run: int, error: Exception) -> Exception:
    """On SimPy the run fails alike, and can say which answer was wrong."""
    processes.simulator(game, prospects)(seed, range(run, run + 1))
    return failure(game.title, seed, run, error)


def house_rule_and_tastes(game: PartySpec) -> tuple[Function | None, Function | None]:
    """The user's, as they stand now."""
    return game.rules.takeable and adopt(game.rules.takeable), game.tastes.function and adopt(game.tastes.function)


def checked(function: Function | None, check: Function) -> Function | None:
    """A user's rule, with a check of what it returns."""
    return None if function is None else rule(lambda question: check(function(question)))


def _interruptibly(work: Callable[[], None], block: np.ndarray) -> None:
    """One game of looking ahead can last minutes, and compiled code is deaf to Ctrl-C. So this thread stays free."""
    block["imagined"]["called_off"] = False
    with ThreadPoolExecutor(1) as thread:
        try:
            done = thread.submit(work)
            while not wait([done], timeout=0.1).done:  # on Windows, a wait without end is deaf too
                pass
        finally:
            block["imagined"]["called_off"] = True
    done.result()


@lru_cache(maxsize=16)
def _compile(
    own: tuple[Function, ...], house_rule: Function | None, tastes: Function | None, thinking: Thinking
) -> Function:
    rationally, ahead = thinking
    strategy = by_number([checked(one, as_move) or one for one in own]) if own else None
    takeable = checked(house_rule, as_verdict)

    def loop(
        block: np.ndarray, arrays: TurnArrays | None, scores: Scores, playing: np.ndarray, seed: int, first: int
    ) -> None:
        room, dice, rules = block[0], random_dice(), OwnRules(strategy, takeable, tastes, arrays)
        for index in range(len(scores.steals)):
            playing[0] = first + index
            begin(room, dice, rules, run_key(seed, first + index))
            play_out(room, dice, rules, Thinking(rationally, ahead))
            score(room, scores, index)

    return compile_loop(loop, None if own or house_rule or tastes else SOURCES)
