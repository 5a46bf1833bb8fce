"""Each game's page, with the forms and the downloads that all games share."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from des.files.reports import write_report
from des.games import game_apps
from des.present.forms import Field, Group, Rows
from des.present.tools import Download, GameApp, Request, Tool
from des.tables.options import ORDERS, ROLES

_FILES = Group(
    "Reading spreadsheets",
    [
        Field(
            "files.dates",
            "Order of dates",
            "Settles a date such as 03/04/2027. These settings are the game file's [files] table.",
            "choice",
            choices={"": "Work it out"} | {order: order.replace("-", " ").capitalize() for order in ORDERS},
        ),
        Field(
            "files.decimal",
            "Decimal mark",
            "Settles a number such as 1,250.",
            "choice",
            choices={"": "Work it out", ".": "Point", ",": "Comma"},
        ),
        Field("files.sheet", "Sheet", "The one to read, in a workbook of several.", "text"),
        Field("files.encoding", "Encoding", "Such as windows-1251, if names come out garbled.", "text"),
        Field(
            "files.skip",
            "Rows to skip",
            "Otherwise such rows are reported as faults.",
            "several",
            choices={"blank-ids": "With no player's id", "negative-quantities": "With a negative quantity"},
        ),
        Field("files.since", "Visits from", "The first date to read, such as 2026-03-01. It becomes day 1.", "text"),
        Field("files.until", "Visits until", "The last date to read.", "text"),
        Field("files.keep", "Keep", "Rows, columns and ids that are data, whatever they look like.", "names"),
        Field("files.leave_out", "Leave out", "Rows and columns that are not data.", "names"),
        Rows(
            "files.columns",
            "Columns",
            "Name a column whose heading was not recognised.",
            "column",
            [
                Field("role", "Holds", "What the column holds.", "choice", choices={r: r for r in ("", *ROLES)}),
                Field("heading", "Heading", "As in the file, or false to read no such column.", "value"),
            ],
            keyed=True,
            short="heading",
        ),
    ],
    rare=True,
)


def _simulation(page: GameApp) -> Group:
    fields = [
        Field("@runs", "Runs", "More runs narrow the intervals. 10,000 unless the game is very large."),
        Field("@seed", "Seed", "The same seed gives the same figures, here and on the command line.", default="1"),
        Field("@engine", "Engine", "What plays the runs.", "choice", "auto", page.engines),
    ]
    return Group("Simulation", fields if page.engines else fields[:2], rare=True)


def command(verb: str, name: str, runs: int, seed: int, engine: str = "auto") -> str:
    """The command that gives the same figures from the downloaded game file."""
    chosen = [] if engine == "auto" else ["--engine", engine]
    return shlex.join(["des", verb, f"{name}.toml", "--runs", str(runs), "--seed", str(seed), *chosen])


def _write_report(request: Request, path: Path) -> None:
    result = request.result()
    again = command("report", request.given["name"], result.count, result.seed, request.engine)
    write_report(result, path, command=again, engine=request.engine, workers=1, progress=request.progress)


_REPORT = Tool("report", "Report", lambda request: request, download=Download("Report", "-report.html", _write_report))


@cache
def pages() -> dict[str, GameApp]:
    """By the `game` key of a game file."""
    return {
        kind: replace(page, groups=[*page.groups, _FILES, _simulation(page)], tools=[_REPORT, *page.tools])
        for kind, page in game_apps().items()
    }


def controls(page: GameApp) -> Iterator[Field | Rows]:
    return (control for group in page.groups for control in group.controls)
