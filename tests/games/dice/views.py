"""The game's one function for its documents, which serves every front."""

from functools import partial

import des


def document_of(answer):
    if not isinstance(answer, des.Result):
        return None  # A replay or a sweep gets the general document.
    pips = answer.values("total").mean() / answer.model.dice
    blocks = [
        des.Facts([("Pips a die", f"{pips:.2f}")]),
        des.Chart("The mean total as it settles", partial(des.plots.convergence, answer, "total")),
    ]
    return des.Document(answer.model.title, blocks, f"{answer.count} runs, seed {answer.seed}")
