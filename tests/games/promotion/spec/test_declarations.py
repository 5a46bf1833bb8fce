import ast
import inspect
import re

import pytest

import des
from des.core.declarations import Key, Mechanic, declaration, keys_known, owner
from des.core.mechanics import refusal, unhandled
from des.games.promotion.spec import mechanics
from tests.games.promotion.games import small

DECLARED = {key: declaration(*owner(des.Promotion, key)) for key in keys_known(des.Promotion)}


class WithRaffle(des.Promotion):
    raffle: bool = Key("Raffle", "At the close.", Mechanic("a raffle"), default=False)


def test_every_key_has_help_and_a_mechanic():
    assert [key for key, declared in DECLARED.items() if not (declared.help and declared.mechanic)] == []


def test_help_is_in_the_words_of_the_form():
    technical = re.compile(r"`|\[|--|=|\w_\w|[a-z]\.[a-z]")
    assert [key for key, declared in DECLARED.items() if technical.search(declared.help)] == []


def test_no_tool_both_handles_a_mechanic_and_has_a_reason_to_refuse_it():
    for key, declared in DECLARED.items():
        assert not set(declared.mechanic.handled_by) & set(declared.mechanic.reasons), key


@pytest.mark.parametrize("tool", mechanics.TOOLS)
def test_every_tool_refuses_a_new_mechanic_by_name(tool):
    keys = small().describe()
    assert unhandled(WithRaffle(**keys), tool) == {}
    assert str(refusal(WithRaffle(**keys, raffle=True), tool)) == f"raffle: {tool} cannot take this game with a raffle."


@pytest.mark.parametrize("tool", [des.odds, des.collect, des.stress, des.design])
def test_the_tools_ask_the_table(tool):
    with pytest.raises(des.InputError, match="cannot take this game with a raffle"):
        tool(WithRaffle(**small().describe(), raffle=True))


def test_the_signature_for_editors_has_every_key():
    nodes = ast.walk(ast.parse(inspect.getsource(des.Promotion)))
    (signature,) = (node.args for node in nodes if isinstance(node, ast.FunctionDef) and node.name == "__init__")
    assert {argument.arg for argument in signature.kwonlyargs} == {*des.Promotion.model_fields, "files"}
