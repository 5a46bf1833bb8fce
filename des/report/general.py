"""The report on a user's own model."""

from des.core.wording import estimate, number
from des.experiments.result import Result
from des.plots import histogram
from des.report.blocks import Columns, Section, Story, chart, grid

_MOST_CHARTS = 8


def story(result: Result) -> Story:
    summary = result.summary()
    shown = [metric for metric in result.metrics if summary.loc[metric, "runs"]][:_MOST_CHARTS]
    columns: Columns = {
        "metric": ("Metric", str),
        "mean": ("Mean", number),
        "p50": ("Median", number),
        "p95": ("95th percentile", number),
    }
    return Story(
        answer=[f"The mean of {metric} is {estimate(summary.loc[metric].to_dict())}." for metric in shown[:3]],
        sections=[
            Section(
                "Every figure",
                charts=[chart(f"The spread of {metric}", histogram, result, metric) for metric in shown],
                tables=[grid(summary.reset_index(), columns)],
            )
        ],
        assumptions=[f"The model is {result.model.title}.", "Runs are independent of each other."],
    )
