"""Telling totals and averages from data. The label, the place and the figures must all agree."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from des.core.errors import InputError
from des.tables.columns import Column
from des.tables.names import is_among
from des.tables.options import Options, keep_or_leave_out, settle

_OF_WHAT = (
    r"( (of|all|per|number|count|players?|customers|guests?|gifts?|pieces|tickets|stamps|copies|printed|issued|earned"
    r"|scores?|points|ratings?))*( ?\(.*\))?\W*"
)
TOTAL = rf"\W*(grand |sub-? ?|overall )?total(s|e|es)?{_OF_WHAT}"
SUM = rf"{TOTAL}|(sum|summe|(ins)?gesamt|(gesamt|zwischen)summe|gesamtergebnis|totaal|somme){_OF_WHAT}"
_MEDIAN = rf"median{_OF_WHAT}"
SUMMARY = rf"{SUM}|{_MEDIAN}|(overall )?(averages?|avg|mean|mittelwert|(durch)?schnitt|moyenne|promedio){_OF_WHAT}"
"""A whole label that is a plain word for a total or an average."""
GROUP_SUM = r".+ (sub-?)?total\W*|sub-?total .+|total (?-i:[a-z0-9]).*"
"""Such as "Rare Total" or "Total print run", which may also be names. "Total Recall" has a title's capitals."""
_GROUP_AVERAGE = r".+ average\W*|all|overall"


def find_totals(
    labels: Column,
    values: np.ndarray,
    options: Options,
    where: Callable[[int], str],
    is_data: np.ndarray | bool = False,
) -> np.ndarray:
    """The rows to leave out: totals and averages, and those under the user's `leave_out`.

    values: a row of figures for each label, with NaN for a cell that has no number. Transposed, it finds columns.
    where: the place of a row, to begin an error.
    is_data: rows that are data whatever their label, such as visits with a date.
    """
    unwanted = is_among(labels, options.leave_out)
    open_to_doubt = ~(is_among(labels, options.keep) | unwanted | is_data)
    plain = labels.matches(SUMMARY) & open_to_doubt
    of_a_group = labels.matches(f"{GROUP_SUM}|{_GROUP_AVERAGE}") & open_to_doubt & ~plain
    data = ~(plain | unwanted)
    last = int(np.flatnonzero(data).max(initial=-1))
    ends_in_summary = plain[last + 1 :].any()
    suspects = np.flatnonzero(plain | of_a_group).tolist()
    # A total on top comes last, since it may add up a row such as the guest "Sum", which has yet to prove to be data.
    for row in sorted(suspects, key=lambda row: row == 0):
        label, figures = labels.text(row), values[row]
        is_sum = _says(f"{SUM}|{GROUP_SUM}", label)
        statistic = np.sum if is_sum else np.median if _says(_MEDIAN, label) else np.mean
        groups = _groups(values, row, suspects, [data, data | unwanted])
        summed = next((group for group in groups if _agrees(figures, statistic, group)), None)
        must_be_summary = plain[row] and (row > last or _says(TOTAL, label))
        if summed is None and must_be_summary:
            rest = values[data] if row == 0 else values[:row][data[:row]]
            raise _wrong_total(f"{where(row)}: {labels.quote(row)}", label, figures, statistic, rest)
        if summed is None or not (must_be_summary or (len(summed) > 1 and (is_sum or np.ptp(summed, axis=0).any()))):
            data[row] = True
        elif not (plain[row] and (row > last or (is_sum and (row == 0 or ends_in_summary or _says("sub.*", label))))):
            names = (
                [labels.text(other) for other in np.flatnonzero(of_a_group).tolist()] if of_a_group[row] else [label]
            )
            if len(names) > 5:
                names = ["* Total"] if all(_says(".+ total", name) for name in names) else names[:12]
            problem = f"may be data, or the {'sum' if is_sum else 'average'} of those next to it."
            raise InputError(f"{where(row)}: {labels.quote(row)} {problem}", "", *keep_or_leave_out(names))
    if last >= 0 and open_to_doubt[last] and not ends_in_summary:
        _question_last_row(labels.text(last), values[last], values[:last][data[:last]], where(last))
    return ~data


def _says(pattern: str, label: str) -> bool:
    return re.fullmatch(pattern, label, re.IGNORECASE) is not None


def _groups(values: np.ndarray, row: int, summaries: list[int], counted: list[np.ndarray]) -> Iterator[np.ndarray]:
    """The sets of rows that a row could sum up: back to any earlier summary or to the top, or else all below it."""
    starts = [*(other + 1 for other in reversed(summaries) if other < row), 0]
    for span in [slice(start, row) for start in starts] if row else [slice(1, None)]:
        for rows in counted:
            if rows[span].any():
                yield values[span][rows[span]]


def _agrees(figures: np.ndarray, statistic: Callable[..., np.ndarray], group: np.ndarray) -> bool:
    return not _differences(figures, statistic, group).any()


def _differences(figures: np.ndarray, statistic: Callable[..., np.ndarray], group: np.ndarray) -> np.ndarray:
    """For each column, whether it is out by more than rounding. A cell that is no number gets its own error later."""
    if statistic is np.sum:
        unit = _last_decimal_place(group)
        rounding = np.where(unit < 1, np.fmin(len(group) * unit / 2, 0.02 * np.abs(figures)), 0)
    else:
        rounding = _last_decimal_place(figures[None]) / 2
    return np.abs(figures - statistic(group, axis=0)) > rounding + 1e-9 * np.abs(figures)


def _wrong_total(
    start: str, label: str, figures: np.ndarray, statistic: Callable[..., np.ndarray], rest: np.ndarray
) -> InputError:
    problem = "has nothing to sum up."
    if len(rest):
        column = _differences(figures, statistic, rest).argmax()
        what = "add up to" if statistic is np.sum else "average"
        problem = f"gives {figures[column]:,.10g}, but the others {what} {statistic(rest[:, column]):,.10g}."
    mends = settle("If it is data, keep it", "keep", [label]), settle("If others are subtotals, list them", "leave_out")
    return InputError(f"{start} {problem} Correct the figures, or delete it.", "", *mends)


def _question_last_row(label: str, figures: np.ndarray, above: np.ndarray, where: str) -> None:
    """A total may have a label in any language, or none."""
    is_word = not _says(r"[a-z]|.*\d.*", label) or _says(".*total.*|all .*", label)
    if not is_word or len(above) < 3 or np.isnan(above).any() or not (figures > 0).any():
        return
    exact = np.allclose(figures, above.sum(axis=0), rtol=1e-9, atol=0)
    whole_of_rounded_shares = np.isin(figures, (1, 100)).all() and _agrees(figures, np.sum, above)
    if exact or whole_of_rounded_shares:
        problem = f"may be a total, since it is the sum of the {len(above):,} before it."
        if not label:
            raise InputError(f'{where}: this has no label, and {problem} If it is a total, label it "Total".')
        raise InputError(f'{where}: "{label:.60}" {problem}', "", *keep_or_leave_out([label]))


def _last_decimal_place(values: np.ndarray) -> np.ndarray:
    """For each column, 1 if it has whole numbers, 0.1 if it shows tenths, and so on."""
    values, unit = np.nan_to_num(values), np.ones(values.shape[1])
    for _ in range(9):
        steps = values / unit
        if not (finer := (np.abs(steps - np.round(steps)) > 1e-5).any(axis=0)).any():
            break
        unit[finer] /= 10
    return unit
