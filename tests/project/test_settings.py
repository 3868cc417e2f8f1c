import shutil

import pytest

from redoxlab.errors import StudyError
from redoxlab.project.loader import StudyConfigLoader
from redoxlab.project.overrides import parse_overrides
from redoxlab.settings import CONFIG_LOADER_ARGS
from redoxlab.study import Study
from tests.helpers import PROJECT

MINIMAL = "data: {path: table.csv}\ntargets: [y]\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load settings in a project of their own, from a current folder that is not its root."""
    shutil.copytree(PROJECT / "conf", tmp_path / "conf", ignore=shutil.ignore_patterns("local"))
    for folder in ("conf/local", "lab", "elsewhere"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")

    def loaded(params="", text=None, local=None):
        if text is not None:
            (tmp_path / "lab/my.yml").write_text(text, encoding="utf-8")
            params = f"study=../lab/my.yml,{params}"
        if local:
            (tmp_path / "conf/local/parameters.yml").write_text(local)
        return StudyConfigLoader(
            tmp_path / "conf", None, parse_overrides(params), **CONFIG_LOADER_ARGS
        )

    return loaded


def test_the_defaults_in_conf_base_are_those_of_the_python_api(load):
    study = load(text=MINIMAL).study
    given = {name: getattr(study, name) for name in ("study", "data", "targets", "output_dir")}
    assert study == Study(**given)


def test_layers_merge_in_order_and_keep_their_siblings(load):
    local = "optimization: {swarm: {c1: 1, c2: 1, w: 1}}"
    text = MINIMAL + "optimization: {swarm: {c2: 2, w: 2}}\ncleaning:\n"
    swarm = load("optimization.swarm.w=3", text, local).study.optimization.swarm
    assert (swarm.particles, swarm.c1, swarm.c2, swarm.w) == (30, 1, 2, 3)


def test_a_section_that_comes_again_is_joined(load):
    text = MINIMAL + "columns:\n  keep: [a]\n  roles:\ncolumns: {keep: [b], roles: {time: t}}"
    columns = load("", text).study.columns
    assert (columns.keep, columns.roles.time.column) == (["a", "b"], "t")


def test_a_grid_replaces_that_models_grid(load):
    local = "modelling: {grids: {knn: {p: [1]}, lightgbm: {max_depth: [2]}}}"
    text = MINIMAL + "modelling: {grids: {lightgbm: {num_leaves: 7}}}"
    grids = load("", text, local).study.modelling.grids
    assert grids == {"knn": {"p": [1]}, "lightgbm": {"num_leaves": [7]}}


def test_each_path_starts_from_where_it_was_written(load, tmp_path):
    study = load("prediction.path=new.csv", MINIMAL).study
    assert study.data.path == tmp_path / "lab/table.csv"
    assert study.prediction.path == tmp_path / "elsewhere/new.csv"
    assert study.output_dir == tmp_path / "data"
    assert load("data.path=b.csv", MINIMAL).study.data.path == tmp_path / "elsewhere/b.csv"


def test_studies_with_one_name_get_places_of_their_own(load, tmp_path):
    (tmp_path / "elsewhere/my.yml").write_text(MINIMAL)
    assert load(text=MINIMAL).study_dir != load("study=my.yml").study_dir
    assert load("study=mfc_power").study_dir == tmp_path / "data/mfc_power"


def test_a_chemists_text_stays_text(load):
    text = MINIMAL + "optimization:\n  fixed: {Gas: NO, Ratio: 1:2, '${x}': '${y}', 25: 1e-3}\n"
    loader = load("output_dir=${out}", text)
    fixed = {"Gas": "NO", "Ratio": "1:2", "${x}": "${y}", "25": 0.001}
    assert loader.study.optimization.fixed == fixed
    assert "/${out}/" in loader["catalog"]["optima"]["filepath"]


def test_another_table_is_not_called_simulated(load):
    assert load().study.data.simulated
    assert load("data.path=simulated_copy.csv").study.data.simulated
    study = load("data.path=mine.csv").study
    assert (study.data.simulated, study.data.description, study.title) == (False, None, "mine.csv")


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("", {}),
        ("seed=3, study=007", {"seed": 3, "study": "007"}),
        (
            "modelling.models=[linear,knn],seed=1",
            {"modelling": {"models": ["linear", "knn"]}, "seed": 1},
        ),
        ("optimization.fixed.Pollutant=2,4-D", {"optimization": {"fixed": {"Pollutant": "2,4-D"}}}),
        ("optimization.fixed.Salt=NO", {"optimization": {"fixed": {"Salt": "NO"}}}),
        (
            "optimization.bounds.con. mg/L=[1, 2]",
            {"optimization": {"bounds": {"con. mg/L": [1, 2]}}},
        ),
        ("targets.Rem. (%).goal=none", {"targets": {"Rem. (%)": {"goal": "none"}}}),
        ("columns.time=Time, min", {"columns": {"time": "Time, min"}}),
        (r"data.path=C:\lab\a #1.csv", {"data": {"path": r"C:\lab\a #1.csv"}}),
    ],
)
def test_overrides(text, settings):
    assert parse_overrides(text) == settings


@pytest.mark.parametrize(
    ("params", "text", "message"),
    [
        ("study=mfc_powr", None, "no study 'mfc_powr'. Did you mean 'mfc_power'"),
        ("study=lab/none.yml", None, "no file lab/none.yml"),
        ("seed", None, "write 'seed' as name=value"),
        ("modelling.models=[knn", None, "Check brackets"),
        ("", "data:\n  path: a\n targets: y", "my.yml, line 3"),
        ("", MINIMAL + "targets: [z]", "line 3: 'targets' is given twice"),
        ("", MINIMAL + "data: {path: other.csv}", "line 3: 'path' is given twice"),
        ("", "targets: y", "data.path is missing"),
        ("", "", "my.yml should hold settings"),
    ],
)
def test_mistakes_are_named(load, params, text, message):
    with pytest.raises(StudyError, match=message):
        load(params, text)
