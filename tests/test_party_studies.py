import pandas as pd
import pytest
from matplotlib.figure import Figure

from analysis import article, fairness, hosts, rational
from analysis.study import main


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "table", "rows"),
    [(article, "regression", 10), (fairness, "tournament", 72), (rational, "gains", 6), (hosts, "rules_by_size", 44)],
)
def test_a_quick_study_writes_tables_with_intervals_and_figures(study, table, rows, tmp_path):
    main(study.study, ["--quick", "--out", str(tmp_path)])
    assert len(pd.read_csv(tmp_path / f"{table}.csv")) == rows
    assert len(list(tmp_path.glob("*.png"))) >= (2 if study in (rational, hosts) else 3)
    for path in tmp_path.glob("*.csv"):
        found = pd.read_csv(path)
        assert (
            "seed" in found and (found.filter(regex="low$").to_numpy() <= found.filter(regex="high$").to_numpy()).all()
        )


@pytest.mark.parametrize(("finding", "name"), [(pd.DataFrame({"seed": [1]}), "found.csv"), (Figure(), "found.png")])
def test_a_study_replaces_only_its_own_files(finding, name, tmp_path):
    def study(quick):
        return {"found": finding}

    (tmp_path / name).write_text("mine")
    with pytest.raises(SystemExit):
        main(study, ["--out", str(tmp_path)])
    assert (tmp_path / name).read_text() == "mine"
    for flags in ["--force"], []:
        main(study, ["--out", str(tmp_path), *flags])
    assert (tmp_path / name).read_bytes() != b"mine"
