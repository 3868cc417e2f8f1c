import pytest

from redoxlab.errors import StudyError
from redoxlab.study import Swarm, Target, parse_study
from tests.helpers import study_of


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sed": 1}, "unknown setting 'sed'. Did you mean 'seed'?"),
        (
            {"modelling": {"model": ["knn"]}},
            "modelling: unknown setting 'model'. Did you mean 'models'?",
        ),
        (
            {"targets": {"y": {"gaol": "none"}}},
            "targets.y: unknown setting 'gaol'. Did you mean 'goal'?",
        ),
        (
            {"targets": {"y": {"goal": "max"}}},
            "targets.y.goal: should be 'maximize', 'minimize' or",
        ),
        ({"targets": {"y": {"range": [9, 1]}}}, "targets.y.range: write it as [low, high]"),
        ({"seed": "abc"}, "seed: should be a whole number"),
        ({"data": "table.csv"}, "data: should be a group of"),
        ({"targets": None}, "targets is missing"),
        ({"validation": {"by": "sources"}}, "needs columns.source"),
        ({"columns": {"time": "t", "sweep": "j"}}, "time or sweep, not both"),
        ({"optimization": {"fixed": {"pH": [1]}}}, "optimization.fixed.pH: should be"),
        ({"optimization": {"swarm": {"constriction": True}}}, "optimization.swarm.constriction: "),
        ({"optimization": {"swarm": {"constriction": "auto"}}}, "needs c1 + c2 above 4, not 3"),
    ],
)
def test_a_wrong_setting_gets_one_line_that_names_it(settings, message):
    with pytest.raises(StudyError) as error:
        study_of(**settings)
    assert message in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("targets", ["y", ["y"], {"y": None}, {"y": {}}])
def test_a_path_and_a_target_name_are_enough(targets):
    study = parse_study({"data": {"path": "a.csv"}, "targets": targets})
    assert study.targets == {"y": Target()}


def test_automatic_constriction_is_clercs():
    swarm = Swarm(c1=2.05, c2=2.05, constriction="auto")
    assert swarm.constriction_factor == pytest.approx(0.72984, abs=1e-5)
