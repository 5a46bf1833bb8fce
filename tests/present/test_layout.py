from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Literal

import pytest
import typer
from typer.testing import CliRunner

from des.cli.flags import Command, help_from
from des.core.declarations import Key, Mechanic
from des.core.errors import InputError
from des.core.mechanics import check_handled, unhandled
from des.core.spec import FrozenMap, Game, Name, Number, Spec, Whole
from des.present.forms import Group
from des.present.layout import Form

BASICS = Mechanic("the basics", {"The oven", "The till"})
ICING = Mechanic("icing", {"The till"}, {"The oven": "it would melt"})


class Topping(Spec):
    name: Name = Key("Topping", "Its name.", ICING)
    grams: Number = Key("Weight", "On one cake.", ICING, default=5.0, gt=0)


class Box(Spec):
    ribbon: bool = Key("Ribbon", "Tied on top.", BASICS, default=True)


class Cake(Game):
    layers: Whole | None = Key("Layers", "How many.", BASICS, default=None, implied=2, ge=1, le=9)
    shape: Literal["round", "square"] = Key(
        "Shape", "From above.", BASICS, default="round", choices={"round": "A circle", "square": "A square"}
    )
    extras: tuple[Literal["card", "knife"], ...] = Key("Extras", "In the box.", BASICS, default=())
    names: tuple[Name, ...] = Key("Names", "To pipe.", BASICS, default=())
    tables: tuple[tuple[Whole, ...], ...] = Key("Tables", "Who shares.", BASICS, default=())
    due: date | None = Key("Due", "The day.", BASICS, default=None)
    picture: Path | None = Key("Picture", "To copy.", BASICS, default=None)
    price: tuple[float, float] | None = Key("Price", "In all.", BASICS, default=None)
    toppings: tuple[Topping, ...] = Key("Toppings", "In order.", ICING, default=())
    fees: FrozenMap[Name, Number] | None = Key("Fees", "By name.", BASICS, default=None)
    box: Box = Key("Box", "What it comes in.", BASICS, default=Box())
    recipe: Callable[..., int] | None = Key("Recipe", "Your own.", BASICS, default=None)
    candles: Whole = Key("Candles", "How many.", Mechanic("candles"), default=0, added=True)
    undeclared: bool = False


def test_a_control_comes_from_its_declaration():
    fields = Form(Cake).fields("layers", "shape", "extras", "names", "tables", "due", "picture", "box", "recipe")
    assert [(field.key, field.kind, field.default) for field in fields] == [
        ("layers", "number", "2"),
        ("shape", "choice", "round"),
        ("extras", "several", ""),
        ("names", "names", ""),
        ("tables", "groups", ""),
        ("due", "date", ""),
        ("picture", "file", ""),
        ("box.ribbon", "switch", "true"),
    ]
    assert (fields[1].label, fields[1].help, fields[1].choices["round"]) == ("Shape", "From above.", "A circle")
    assert list(fields[2].choices) == ["card", "knife"]
    assert [field.label for field in Form(Cake).fields("price")] == ["Price, from", "Price, to"]


def test_a_key_that_no_layout_places_is_in_a_last_group():
    form = Form(Cake)
    _, rest = form.with_the_rest([Group("Cake", form.fields("layers", "shape", "extras", "names", "tables", "due"))])
    controls = {control.key: control for control in rest.controls}
    assert list(controls) == ["picture", "price", "toppings", "fees", "box.ribbon", "candles", "undeclared"]
    assert [(field.key, field.default) for field in controls["toppings"].fields] == [("name", ""), ("grams", "5")]
    assert (controls["fees"].keyed, controls["fees"].short) == (True, "value")


def test_declared_limits_hold():
    with pytest.raises(InputError, match="layers: must be at most 9"):
        Cake(layers=10)


def test_an_added_key_is_described_only_when_it_is_used():
    assert "candles" not in Cake().describe()
    assert Cake(candles=3).describe()["candles"] == 3


def test_a_tool_refuses_what_the_table_does_not_give_it():
    iced = Cake(toppings=[{"name": "Sugar"}])
    assert unhandled(iced, "The till") == {}
    with pytest.raises(InputError, match="toppings: The oven cannot take this game with icing, because it would melt"):
        check_handled(iced, "The oven")
    with pytest.raises(InputError, match=r"candles: The till cannot take this game with candles\."):
        check_handled(Cake(candles=3), "The till")
    assert list(unhandled(Cake(undeclared=True), "The till")) == ["undeclared"]


def test_a_flag_takes_its_help_from_the_declaration():
    app = typer.Typer(rich_markup_mode=None)

    @app.command(cls=Command)
    @help_from(f"{__name__}:Cake")
    def bake(layers: int | None = None, shape: str = "round"): ...

    words = " ".join(CliRunner().invoke(app, ["--help"]).output.split())
    assert "Layers. How many. [default: 2]" in words
    assert "Shape. From above. One of: round, square." in words
