"""The hosts' question: which house rules are fairest for their length, at each size of party?"""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

import des
from analysis.fairness import BEHAVIOURS, SEED
from analysis.study import Findings, main

SIZES = (6, 12, 20, 36, 60, 100)
FIGURES = ("minutes", "seat_gap", "worst_seat", "top_third")
LOOKS = {  # The colour tells the family of rules, and the marker the member.
    "Usual rules": ("#000000", "o"),
    "One steal a gift": ("#0072B2", "v"),
    "Two steals a gift": ("#0072B2", "s"),
    "No freezing": ("#0072B2", "^"),
    "Victim opens": ("#009E73", "P"),
    "No steal-back": ("#009E73", "D"),
    "Closing swap": ("#E69F00", "<"),
    "Closing chain": ("#E69F00", ">"),
    "Reverse round": ("#E69F00", "X"),
    "Yankee swap": ("#CC79A7", "p"),
    "Yankee, reversed": ("#CC79A7", "h"),
}


def rules_at_each_size(sizes: tuple[int, ...], runs: int) -> pd.DataFrame:
    """A row for each set of rules. It is `unbeaten` if no other set is both shorter and fairer."""
    columns, frames = [name + end for name in FIGURES for end in ("", "_low", "_high")], []
    for behaviour in BEHAVIOURS:
        for players in sizes:
            advice = des.advise(players, runs=runs, seed=SEED, strategy=behaviour)
            table = advice.table.sort_values("minutes")[["rules", *columns]]
            unbeaten, advised = table["seat_gap"] == table["seat_gap"].cummin(), table["rules"] == advice.choice
            frames.append(table.assign(behaviour=behaviour, players=players, unbeaten=unbeaten, advised=advised))
    return pd.concat(frames)[["behaviour", "players", "rules", "unbeaten", "advised", *columns]]


def draw(table: pd.DataFrame, title: str) -> Figure:
    figure = des.plots.figure(11, 6.5)
    panels = figure.subplots(2, len(SIZES) // 2, sharey=True).flat
    for ax, (players, rows) in zip(panels, table.groupby("players"), strict=False):
        _draw_one_size(ax, rows)
        ax.set(title=f"{players} guests", xlabel="Mean minutes, on a log scale")
    figure.supylabel("Best seat's utility less the worst's, with its 95% interval", fontsize=10)
    figure.suptitle(title)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _draw_one_size(ax: Axes, rows: pd.DataFrame) -> None:
    unbeaten, advised, by_name = rows[rows["unbeaten"]], rows[rows["advised"]], rows.set_index("rules")
    ax.plot(unbeaten["minutes"], unbeaten["seat_gap"], color="grey", linewidth=1, label="fairest for their length")
    ring = {"markersize": 15, "fillstyle": "none", "color": "#D55E00"}
    ax.plot(advised["minutes"], advised["seat_gap"], "o", label="advised", **ring)  # type: ignore[arg-type]
    for name, (colour, marker) in LOOKS.items():
        row = by_name.loc[name]
        margins = [[row["seat_gap"] - row["seat_gap_low"]], [row["seat_gap_high"] - row["seat_gap"]]]
        ax.errorbar(row["minutes"], row["seat_gap"], margins, fmt=marker, color=colour, markersize=5, label=name)
    ax.set_xscale("log")
    ax.set_xticks([round(minutes) for minutes in rows["minutes"].quantile([0, 0.7, 1])])
    ax.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())


def study(quick: bool) -> Findings:
    """Which house rules are fairest for their length, by party size."""
    runs, sizes = (50, (4, 8)) if quick else (10_000, SIZES)
    table = rules_at_each_size(sizes, runs).assign(runs=runs, seed=SEED)
    return {
        "rules_by_size": table,
        "fairest_for_their_length": table[table["unbeaten"] | table["advised"]],
        **{
            f"fairness_and_length_{behaviour}": draw(rows, f'Fairness against length, if all play "{behaviour}"')
            for behaviour, rows in table.groupby("behaviour")
        },
    }


if __name__ == "__main__":
    main(study)
