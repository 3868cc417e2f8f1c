import numpy as np
import pandas as pd

from tests.helpers import REMOVAL, TIME, J, Trained, curves, scattered, treatments


def test_measured_rows_are_in_the_domain():
    frame = curves()
    frame.loc[5:9, "pH"] = np.nan
    trained = Trained(frame)
    assert trained.model.predict(trained.table.inputs)["in_domain"].all()


def test_a_combination_far_from_every_row_is_not():
    frame = scattered(np.add, 300)
    model = Trained(frame[(frame["a"] - frame["b"]).abs() < 1.5]).model
    predicted = model.predict(pd.DataFrame({"a": [5.0, 1.0, np.nan], "b": [5.2, 9.0, 5.0]}))
    assert list(predicted["domain_note"]) == [
        *("", "this combination is far from every measured row", "a is blank")
    ]
    assert list(predicted["in_domain"]) == [True, False, False]


def test_a_slip_does_not_widen_the_domain():
    frame = curves()
    frame.loc[7, "pH"] = 70
    trained = Trained(frame)
    assert not trained.model.predict(trained.table.inputs[:1].assign(pH=12.0))["in_domain"].any()


def test_time_and_current_are_judged_within_the_pollutants_own_runs():
    frame = treatments()
    is_dye = frame["Pollutant"] == "Dye"
    frame.loc[is_dye, TIME] *= 20
    frame.loc[frame.index[is_dye][:4], [J, "y"]] = 0
    model = Trained(frame, targets=REMOVAL).model
    phenol = model.table.inputs[model.table.inputs["Pollutant"] == "Phenol"][:1]
    for name, value in [(J, 0.0), (TIME, 1000.0)]:
        predicted = model.predict(phenol.assign(**{name: value})).iloc[0]
        assert not predicted["in_domain"]
        assert f"{name} is {value:g}, but Phenol was measured only at" in predicted["domain_note"]
