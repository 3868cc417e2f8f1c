"""`redoxlab.analyse` and its result."""

import doctest
import io
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import yaml

import redoxlab
from tests.helpers import ROLES, TIME, curves, quick, scattered, treatments
from tests.lab import Lab

SCRIPT = "<script>alert(1)</script>"
GOAL = {"y": {"goal": "maximize"}}
SMALL = {
    "modelling": quick("linear"),
    "optimization": {"swarm": {"iterations": 5}},
    "compute": {"workers": 1},
}


def as_a_file(frame):
    return pd.read_csv(
        io.StringIO(frame.to_csv(index=False)), keep_default_na=False, na_values=[""]
    )


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """One study with blanks, contexts and a trade-off, by `kedro run` and by the library."""
    frame = treatments().query("`Initial conc (mg/L)` == 20").replace("Dye", SCRIPT)
    frame.loc[frame.index[3], "pH"] = np.nan
    objectives = {"objectives": {"y": "maximize", "charge": "minimize"}, "swarm": {"iterations": 5}}
    folder = tmp_path_factory.mktemp("lab")
    lab = Lab(folder, frame, columns={"roles": ROLES}, optimization=objectives, seed=3)
    stages = "data_processing,modelling,optimization,reporting,prediction"
    lab.run(f"prediction.path={lab.table}", stages)
    settings = yaml.safe_load(lab.study.read_text())
    del settings["data"], settings["output_dir"]
    return lab, frame, redoxlab.analyse(frame, **settings)


@pytest.fixture(scope="module")
def result():
    return redoxlab.analyse(curves(), {"y": {"kind": "removal"}}, **SMALL)


@pytest.mark.parametrize("name", ["optima", "pareto", "next_experiments", "metrics", "findings"])
@pytest.mark.slow
def test_its_tables_are_those_of_kedro_run(both, name):
    lab, _, result = both
    assert len(getattr(result, name))
    pd.testing.assert_frame_equal(
        as_a_file(getattr(result, name)),
        lab.csv(f"{name}.csv"),
        check_exact=True,
        check_dtype=False,
    )


@pytest.mark.slow
def test_its_summary_is_that_of_kedro_run(both):
    lab, _, result = both
    names = {"study": None, "data": None}
    assert result.summary | names == lab.summary() | names


@pytest.mark.slow
def test_its_predictions_are_those_of_kedro_run(both):
    lab, frame, result = both
    predicted = result.model.predict(frame)
    assert predicted[list(frame)].equals(frame)
    assert as_a_file(predicted).equals(lab.csv("predictions.csv"))
    assert as_a_file(result.model.predict(lab.table)).equals(lab.csv("predictions.csv"))


@pytest.mark.slow
def test_it_saves_the_report_workbook_and_figures_of_kedro_run(both, tmp_path):
    lab, _, result = both
    page = result.save_report(tmp_path / "new/report.html").read_text("utf-8")
    assert SCRIPT not in page
    figures = result.save_figures(tmp_path)
    assert page.count("<figure>") == len(figures)
    assert {f.name for f in figures} == {f.name for f in lab.latest.glob("figures/*.png")}
    by_library, by_kedro = (
        pd.read_excel(file, None, engine="calamine")
        for file in (result.save_workbook(tmp_path / "a.xlsx"), lab.latest / "results.xlsx")
    )
    assert list(by_library) == list(by_kedro) == list(result.tables)
    assert [name for name in by_library if not by_library[name].equals(by_kedro[name])] == ["About"]


@pytest.mark.slow
def test_a_notebook_shows_the_answers_with_the_users_text_as_text(both):
    shown = both[2]._repr_html_()
    assert "Which conditions are best?" in shown
    assert "&lt;script&gt;" in shown
    assert SCRIPT not in shown


def test_other_demands_give_what_a_fresh_analysis_would(result):
    asked = {"fixed": {"Salt": "NO"}, "bounds": {"Time, min": (10, 30)}}
    settings = SMALL | {"optimization": SMALL["optimization"] | asked}
    fresh = redoxlab.analyse(curves(), {"y": {"kind": "removal"}}, **settings)
    again = result.recommend(**asked)
    assert again.optima.equals(fresh.optima)
    assert again.summary == fresh.summary != result.summary


def test_a_doubt_is_asked_about_first():
    result = redoxlab.analyse(scattered(np.add), "y", **SMALL)
    assert list(result.questions["kind"]) == ["goal_unknown"]
    assert repr(result).startswith("Questions for you")
    assert "Questions for you" in result._repr_html_()
    assert list(result.optima["direction"]) == ["highest", "lowest"]


def test_the_dtypes_and_the_index_of_a_frame_change_nothing(result):
    frame = curves().astype({"pH": "float32", "Salt": "category", "Time, min": "Int64"})
    frame = frame.astype({"y": "Float64"}).set_axis([7] * len(frame))
    before = frame.copy()
    other = redoxlab.analyse(frame, {"y": {"kind": "removal"}}, **SMALL)
    assert other.optima.equals(result.optima)
    assert frame.equals(before)


def test_a_named_index_is_a_column_and_a_duration_is_a_time():
    frame = treatments()
    minutes = pd.to_timedelta(frame[TIME], unit="min")
    odd = frame.assign(**{TIME: minutes}).set_index("Pollutant")
    spaces = [redoxlab.search_space(table, "y").frame for table in (frame, odd)]
    assert spaces[0].equals(spaces[1])


def test_every_row_to_predict_keeps_its_place_and_its_label(result):
    rows = curves().iloc[[4, 9, 14], ::-1].astype(object).set_axis(["c", "a", "a"])
    expected = result.model.predict(rows)["y predicted"].tolist()
    rows.iloc[1] = None
    rows.iloc[2, 1], rows.iloc[0, 3] = "1 h", "neutral"
    rows = rows.rename(columns=str.upper)
    predicted = result.model.predict(rows.assign(**{"TIME, MIN": ["60 min", None, "1 h"]}))
    assert list(predicted.index) == ["c", "a", "a"]
    assert predicted["y predicted"].tolist()[1:] == pytest.approx(
        [np.nan, expected[2]], nan_ok=True
    )
    assert list(predicted["in_domain"]) == [False, False, True]
    assert any("'neutral'" in finding for finding in predicted.attrs["findings"])


def test_the_callers_executor_and_callback_are_used_and_change_nothing(result, tmp_path):
    class Counting(ThreadPoolExecutor):
        tasks = 0

        def submit(self, *arguments):
            self.tasks += 1
            return super().submit(*arguments)

    told = {}
    with Counting(3) as executor:
        other = redoxlab.analyse(
            curves(),
            {"y": {"kind": "removal"}},
            executor=executor,
            progress=lambda step, done, total: told.update({step: done / total}),
            **SMALL,
        )
    assert executor.tasks > 20
    assert {"Tuning for y", "Swarms"} <= set(told)
    assert set(told.values()) == {1}
    assert other.summary == result.summary
    assert other.next_experiments.equals(result.next_experiments)
    assert len(other.recommend(batch_size=2).next_experiments) == 2  # after its shutdown


def test_a_sheet_read_by_pandas_gives_what_its_file_gives(tmp_path):
    frame = scattered(np.add).assign(**{"": np.nan, "Stock": pd.Series(range(5)) ** 2})
    frame.to_excel(tmp_path / "table.xlsx")
    read = pd.read_excel(tmp_path / "table.xlsx", engine="calamine")
    for table in (read, tmp_path / "table.xlsx"):
        assert list(redoxlab.search_space(table, "y").parts) == ["a", "b"]


def test_categories_and_booleans_keep_their_kind_and_settings_may_come_from_pandas():
    frame = scattered(np.add).assign(Steel=pd.Categorical([304, 316] * 40))
    frame["UV"] = frame.index % 4 < 2
    frame["y"] += 5 * (frame["Steel"] == 316) - 5 * frame["UV"]
    settings = SMALL | {"columns": {"ignore": frame.columns[:1]}, "progress": lambda *_: None}
    result = pickle.loads(pickle.dumps(redoxlab.analyse(frame, GOAL, **settings)))
    assert result.optima.loc[0, ["Steel", "UV"]].tolist() == ["316", False]
    only = {"Steel": frame["Steel"].unique()[:1]}
    assert result.recommend(categories=only).optima.loc[0, "Steel"] == "304"


def test_a_model_can_be_pickled(result):
    again = pickle.loads(pickle.dumps(result.model))
    assert again.predict(curves()).equals(result.model.predict(curves()))


def test_the_table_is_never_overwritten(tmp_path):
    table = tmp_path / "table.xlsx"
    curves().to_excel(table, index=False)
    before, result = table.read_bytes(), redoxlab.analyse(curves(), "y", **SMALL)
    for _ in range(2):
        result.save_workbook(tmp_path / "results.xlsx")
    for save in (result.save_workbook, result.save_report):
        with pytest.raises(redoxlab.StudyError, match=r"table\.xlsx"):
            save(table)
    assert table.read_bytes() == before


@pytest.mark.parametrize(
    ("table", "targets", "settings", "message"),
    [
        (curves(), "Y2", {}, "no column 'Y2'. Did you mean 'y'"),
        (curves(), "y", {"modeling": {}}, "Did you mean 'modelling'"),
        (curves(), "y", {"modelling": {"models": "lightgmb"}}, "Did you mean 'lightgbm'"),
        (curves(), "y", {"optimization": {"bounds": {"ph2": (1, 2)}}}, "Did you mean 'pH'"),
        (curves(), [], {}, "name at least one column"),
        (curves()[:0], "y", {}, "has no rows"),
        (curves()[:4], "y", {}, "Too few"),
        (np.ones((9, 2)), "y", {}, "a DataFrame or a file's path, not ndarray"),
        (curves(), "y", {"executor": 2}, "compute.workers"),
        ("gone.csv", "y", {}, "there is no file"),
    ],
)
def test_a_mistake_is_named_before_any_training(table, targets, settings, message):
    with pytest.raises(redoxlab.StudyError, match=message):
        redoxlab.analyse(table, targets, progress=pytest.fail, **settings)


@pytest.mark.slow
def test_a_bare_script_uses_workers_and_neither_prints_nor_writes(tmp_path):
    curves().to_csv(tmp_path / "table.csv", index=False)
    settings = SMALL | {"modelling": quick("linear", "catboost"), "compute": {"workers": 2}}
    (tmp_path / "script.py").write_text(
        "import sys, pandas, redoxlab\n"
        "print('once')\n"
        f"redoxlab.analyse(pandas.read_csv('table.csv'), 'y', **{json.dumps(settings)})\n"
        "assert 'kedro' not in sys.modules\n"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, [b"once"], b"")
    assert {file.name for file in tmp_path.iterdir()} == {"table.csv", "script.py"}


@pytest.mark.slow
def test_every_public_name_has_an_example_that_runs(tmp_path):
    runner, known = doctest.DocTestRunner(), {"folder": tmp_path}
    for name in ["analyse", *sorted(set(redoxlab.__all__) - {"analyse", "StudyError"})]:
        tests = doctest.DocTestFinder().find(getattr(redoxlab, name), name, globs=known)
        assert any(test.examples for test in tests), name
        for test in tests:
            assert runner.run(test, clear_globs=False).failed == 0, test.name
            known |= test.globs
