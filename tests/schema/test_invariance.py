"""Tests rule 14: the headers' language, the units and the columns' order change no result."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from redoxlab.models.zoo import ZOO
from tests.helpers import TIME, J, Trained, quick, treatments
from tests.schema.drafts import Drafted

pytestmark = pytest.mark.slow

# By column: its role, its units with their factors, and its header in each language.
LANGUAGES = ("en", "es", "pt", "de", "fr", "zh", "pl")
COLUMNS = {
    "run": ("run", {"": 1}, "Run|Ensayo|Ensaio|Versuch|Essai|实验编号|Próba"),
    "pollutant": (
        *("context", {"": 1}),
        "Pollutant|Contaminante|Poluente|Schadstoff|Polluant|污染物|Zanieczyszczenie",
    ),
    "amount": (
        *("context", {"mg/L": 1, "g/L": 1e-3, "µg/L": 1e3}),
        "Initial concentration|Concentración inicial|Concentração inicial|Anfangskonzentration"
        "|Concentration initiale|初始浓度|Stężenie początkowe",
    ),
    "volume": (
        *("rig", {"mL": 1, "L": 1e-3, "m3": 1e-6}),
        "Reactor volume|Volumen del reactor|Volume do reator|Reaktorvolumen|Volume du réacteur"
        "|反应器体积|Objętość",
    ),
    "anode": ("setting", {"": 1}, "Anode|Ánodo|Ânodo|Anode|Anode|阳极|Anoda"),
    "current": (
        *("setting", {"mA/cm2": 1, "A/m2": 10, "A/mm2": 1e-5}),
        "Current density|Densidad de corriente|Densidade de corrente|Stromdichte"
        "|Densité de courant|电流密度|Gęstość prądu",
    ),
    "ph": ("setting", {"": 1}, "pH|pH|pH|pH-Wert|pH|pH值|pH"),
    "time": (
        *("time", {"min": 1, "s": 60, "h": 1 / 60}),
        "Time|Tiempo|Tempo|Zeit|Temps|时间|Czas",
    ),
    "sludge": (
        *("result", {"g": 1, "mg": 1e3, "kg": 1e-3}),
        "Sludge|Lodo|Lodo|Schlamm|Boues|污泥量|Osad",
    ),
    "removal": (
        *("target", {"%": 1}),
        "Removal|Remoción|Remoção|Abbau|Élimination|去除率|Usunięcie",
    ),
}
# To a forest or a network, another order of the columns is as another seed.
WITHOUT_CHANCE = ("linear", "quadratic", "knn", "svr", "gaussian_process")
SMOOTH = quick("linear", "gaussian_process") | {"forms": ["plain", "rate"]}
TREES = quick("extra_trees", "lightgbm") | {"forms": ["plain", "rate"]}


def simulated_study(seed):
    generator = np.random.default_rng(seed)
    levels = {
        "pollutant": ["P-one", "P-two"],
        "amount": [20, 50],
        "volume": [250, 500],
        "anode": ["BDD", "PbO2"],
        "current": [5, 10, 20, 40],
        "ph": [3, 5, 7, 9],
    }
    runs = pd.DataFrame({name: generator.choice(values, 20) for name, values in levels.items()})
    rows = runs.assign(run=range(1, 21)).merge(pd.Series([0, 15, 30, 60], name="time"), "cross")
    rate = 0.3 * rows["current"] / rows["volume"] * np.where(rows["anode"] == "BDD", 2, 1)
    scatter = generator.normal(1, 0.03, (2, len(rows)))
    rows["sludge"] = (0.002 * rows["current"] * rows["time"] * scatter[0]).round(3)
    rows["removal"] = (-100 * np.expm1(-rate * rows["time"] * scatter[1])).round(1)
    return rows[list(COLUMNS)]


def written(rows, language="en", units=None, order=COLUMNS):
    """Returns the table in this language, units and order, and the header of each column."""
    headers, columns = {}, {}
    for name in order:
        _, factors, names = COLUMNS[name]
        unit = (units or {}).get(name, next(iter(factors)))
        headers[name] = names.split("|")[LANGUAGES.index(language)] + f" ({unit})" * bool(unit)
        columns[headers[name]] = rows[name] * factors[unit]
    return pd.DataFrame(columns), headers


def predictions(drafted, modelling):
    trained = drafted.trained(modelling)
    return trained.target.predictor.value(trained.table.inputs)


@settings(max_examples=12, phases=[Phase.generate])
@given(
    seed=st.integers(0, 1000),
    language=st.sampled_from(LANGUAGES[:-1]),
    units=st.fixed_dictionaries(
        {n: st.sampled_from(list(column[1])) for n, column in COLUMNS.items()}
    ),
    order=st.permutations(list(COLUMNS)),
)
def test_the_same_roles_and_predictions(tmp_path_factory, seed, language, units, order):
    rows, results = simulated_study(seed), []
    for table, headers in (written(rows), written(rows, language, units, order)):
        drafted = Drafted(table, headers["removal"], tmp_path_factory.mktemp("study"))
        assert drafted.roles == {headers[name]: column[0] for name, column in COLUMNS.items()}
        results.append(predictions(drafted, SMOOTH))
    assert results[1] == pytest.approx(results[0], abs=1e-6)


@pytest.mark.parametrize("seed", range(2))
def test_an_unknown_language_gets_safe_advice_and_the_english_once_declared(seed, tmp_path):
    rows = simulated_study(seed)
    english = Drafted(written(rows)[0], folder=tmp_path).advice(TREES).frame
    table, name = written(rows, "pl")
    drafted = Drafted(table, folder=tmp_path)
    advice = drafted.advice(TREES)
    searched = {
        n for optimum in advice.optima.values() for n, p in optimum.parts.items() if p == "free"
    }
    assert searched == {name[column] for column in ("anode", "current", "ph", "time")}
    assert list(advice.frame["direction"].unique()) == ["highest", "lowest"]
    assert advice.quantities == []
    asked = {column for question in drafted.questions for column in question.columns}
    assert asked == {name[n] for n in ("run", "pollutant", "amount", "volume", "sludge", "removal")}

    declared = (
        f"targets: {{{name['removal']}: {{kind: removal}}}}\n"
        f"columns: {{run: {name['run']}, ignore: [{name['sludge']}]}}\n"
        f"columns: {{roles: {{volume: {name['volume']}}}}}\n"
        f"optimization: {{context: [{name['pollutant']}, {name['amount']}]}}\n"
    )
    settled = Drafted(table, folder=tmp_path, added=declared)
    assert not settled.questions
    numbers = [frame.select_dtypes("number") for frame in (english, settled.advice(TREES).frame)]
    assert numbers[1].to_numpy(float) == pytest.approx(numbers[0].to_numpy(float), nan_ok=True)


@pytest.mark.parametrize("model", ZOO)
def test_every_model_predicts_alike_in_other_units(model):
    frame = treatments(70)
    other = frame.assign(**{J: frame[J] * 1e-9, TIME: frame[TIME] / 60, "y": frame["y"] * 1e-9})
    modelling = quick(model) | {"forms": "plain"}
    other = other.iloc[:, ::-1] if model in WITHOUT_CHANCE else other
    first, second = (Trained(table, modelling=modelling) for table in (frame, other))
    assert 1e9 * second.target.predictor.value(second.table.inputs) == pytest.approx(
        first.target.predictor.value(first.table.inputs), abs=1e-6
    )
