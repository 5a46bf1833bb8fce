"""What the studies share: the command line, and saving what they find."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import des

Findings = Mapping[str, pd.DataFrame | Figure]
"""Tables and figures, by the name of the file that each is saved in."""

_ROWS_SHOWN = 40


def main(study: Callable[[bool], Findings], arguments: Sequence[str] | None = None) -> None:
    """Run `study(quick)`, and write its tables as CSV and its figures as PNG."""
    name = Path(study.__code__.co_filename).stem
    parser = argparse.ArgumentParser(prog=f"python -m analysis.{name}", description=study.__doc__)
    parser.add_argument("--quick", action="store_true", help="few runs, to see that it works")
    parser.add_argument("--out", type=Path, default=Path("out", name), help="the folder to write (default %(default)s)")
    parser.add_argument("--force", action="store_true", help="replace files that this study did not write")
    options = parser.parse_args(arguments)
    try:
        options.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot write to {options.out}: {error.strerror}. Give another --out.")
    for title, finding in study(options.quick).items():
        if isinstance(finding, Figure):
            try:
                print(des.plots.save(finding, options.out / f"{title}.png", overwrite=options.force), end="\n\n")
            except des.InputError as error:
                parser.error(str(error))
        else:
            path, text = options.out / f"{title}.csv", finding.to_csv(index=False, lineterminator="\n")
            if path.exists() and not options.force and _headings(path.read_bytes()) != _headings(text.encode()):
                parser.error(f"{path} already exists, and has other columns. Give another --out, or --force.")
            path.write_text(text, encoding="utf-8")
            shown = finding.to_string(index=False, float_format="{:.5g}".format, max_rows=_ROWS_SHOWN, min_rows=10)
            print(path, shown, sep="\n", end="\n\n")


def _headings(table: bytes) -> list[bytes]:
    return table.splitlines()[:1]
