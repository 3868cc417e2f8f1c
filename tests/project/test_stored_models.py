"""A stored model stays usable when its pickle does not."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from redoxlab.project.datasets.model import ModelDataset
from redoxlab.project.datasets.model_card import MODEL_FORMAT
from redoxlab.project.run_comparison import compare_runs
from tests.helpers import Trained, curves, quick
from tests.lab import Lab

# As their releases wrote them, less the pickles. Never write one again: add one for a new format.
FORMATS = [Path(__file__).parent / f"format_{number}" for number in range(1, MODEL_FORMAT + 1)]


def awkward():
    frame = curves().assign(Paper=np.arange(120) // 20, Volume=250, Notes="text")
    frame["z"] = (frame["pH"] - 6).mask(frame.index % 7 == 0)
    frame.loc[10:14, "j [mA/cm2]"] = np.nan
    frame.loc[20:24, "Salt"] = None
    frame.loc[0, "y"] = 99
    return frame


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    settings = {
        "targets": {"y": {"kind": "removal"}, "z": {"goal": "none"}},
        "columns": {"source": "Paper"},
        "modelling": quick("lightgbm", "catboost", "extra_trees", "neural_network"),
    }
    lab = Lab(tmp_path_factory.mktemp("lab"), awkward(), **settings)
    lab.run(f"prediction.path={lab.table}", "data_processing,modelling,optimization,prediction")
    return lab


@pytest.fixture
def copy(lab, tmp_path):
    copied = Lab(tmp_path / "lab")
    shutil.copytree(lab.folder, copied.folder, dirs_exist_ok=True)
    (copied.model,) = copied.versions("model")
    return copied


def predict(lab, succeed=True):
    return lab.run(f"prediction.path={lab.table}", "prediction", succeed)


def edit_card(folder, change):
    card = json.loads((folder / "model.json").read_bytes())
    change(card)
    (folder / "model.json").write_text(json.dumps(card))


@pytest.mark.parametrize("content", [None, b"", b"cgone\nModel\n."])
@pytest.mark.slow
def test_without_its_pickle_it_is_rebuilt_to_the_same_numbers(lab, copy, content):
    for pickled in [*copy.output.glob("*/*/*/*/*.pkl"), copy.model / "model.pkl.gz"]:
        pickled.unlink() if content is None else pickled.write_bytes(content)
    predict(copy)
    assert copy.csv("predictions.csv").equals(lab.csv("predictions.csv"))
    (said,) = copy.csv("prediction_findings.csv").query("kind == 'model_rebuilt'")["message"]
    assert "its pickle no longer loads" in said
    assert said.endswith("are unchanged.")


@pytest.mark.slow
def test_a_rebuilt_model_gives_the_same_advice(lab, copy):
    (copy.model / "model.pkl.gz").unlink()
    copy.run("", "optimization")
    for name in ("optima.csv", "next_experiments.csv"):
        assert copy.csv(name).equals(lab.csv(name))


@pytest.mark.slow
def test_under_other_versions_it_is_rebuilt_and_says_how_far_it_moved(copy):
    def age(card):
        card["environment"]["lightgbm"] = "1.0"
        choice = card["targets"]["y"]["choice"]
        for member in choice.get("members", [choice]):
            member["seed"] = 1  # stands for a library that now fits otherwise

    edit_card(copy.model, age)
    with copy.start(f"prediction.path={copy.table}", "prediction") as process:
        printed = process.communicate()[0]
    assert printed.count("was rebuilt") == 1
    assert "saved under lightgbm 1.0" in printed
    assert "moved by at most" in printed


@pytest.mark.parametrize("name", ["model.json", "training_table.parquet"])
@pytest.mark.slow
def test_a_model_beyond_repair_gets_a_message(copy, name):
    (copy.model / "model.pkl.gz").unlink()
    (copy.model / name).write_text("{")
    assert "can be neither loaded nor rebuilt" in predict(copy, succeed=False)


def test_the_rebuilt_table_is_the_one_that_was_stored(tmp_path):
    frame = awkward().assign(Split=["train"] * 100 + ["test"] * 20)
    model = Trained(frame, columns={"source": "Paper", "split": "Split"}).model
    ModelDataset(str(tmp_path / "model")).save(model)
    (tmp_path / "model/model.pkl.gz").unlink()
    rebuilt = ModelDataset(str(tmp_path / "model")).load()
    assert rebuilt.study == model.study
    for name, stored in vars(model.table).items():
        found = getattr(rebuilt.table, name)
        if isinstance(stored, pd.DataFrame | pd.Series):
            assert found.equals(stored), name
        elif name != "runs":
            assert found == stored, name


@pytest.mark.parametrize(
    ("stored", "winner"),
    [
        *zip(FORMATS, ["blend", "svr", "blend"], strict=True),
        (FORMATS[1].with_name("format_2_blend"), "blend"),  # with wider intervals at the extremes
        (FORMATS[1].with_name("format_2_design"), "quadratic"),  # an array, fitted by its squares
    ],
)
def test_a_study_stored_in_any_format_still_predicts_and_compares(stored, winner, tmp_path):
    lab = Lab(tmp_path / "lab")
    shutil.copytree(stored, lab.folder, dirs_exist_ok=True)
    lab.run(f"prediction.path={lab.table},prediction.run=stored", "prediction")
    expected = pd.read_csv(stored / "expected.csv")
    found = lab.csv("predictions.csv")[list(expected)]
    pd.testing.assert_frame_equal(found, expected, atol=0.01)
    table, _ = compare_runs(lab.latest.parent, {"filepath": lab.latest.parent / "06_models/model"})
    assert table.loc[["experiment", "y: best model"], 1].tolist() == ["stored", winner]


def test_a_model_of_format_1_is_given_a_schema_of_its_own_inputs():
    (folder,) = FORMATS[0].glob("out/*/06_models/model/*/model")
    schema = ModelDataset(str(folder)).load().table.schema
    assert schema.frame["role"].tolist() == [*["setting"] * 3, "time", "target", "source"]
    assert schema["y"].limits == (0, 100)
