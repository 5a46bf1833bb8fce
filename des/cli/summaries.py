"""Choosing the text for a result."""

from des.cli import party_text, promotion_text
from des.cli.console import paragraph, say, table
from des.core.records import Exact
from des.core.wording import estimate, number
from des.experiments.result import Result
from des.promotion.spec import Promotion
from des.white_elephant.spec import WhiteElephant


def show_result(result: Result) -> None:
    say(f"{result.model.title}: {result.count:,} runs, seed {result.seed}, {result.engine} engine", bold=True)
    if isinstance(result.model, Promotion):
        promotion_text.show_result(result)
    elif isinstance(result.model, WhiteElephant):
        party_text.show_result(result)
    else:
        rows = result.summary().to_dict("index").items()
        cells = (
            [name, estimate(row), number(row["sd"]), estimate(row, "p50"), estimate(row, "p95")] for name, row in rows
        )
        table(["Metric", "Mean", "SD", "Median", "95th percentile"], cells)
    say("\nBrackets hold 95% intervals.")
    if result.precision_met:
        say("The precision asked for was reached.")


def show_exact(exact: Exact) -> None:
    say(f"{exact.model.title}: exact engine", bold=True)
    (promotion_text if isinstance(exact.model, Promotion) else party_text).show_exact(exact)
    for note in exact.notes:
        paragraph(note)
