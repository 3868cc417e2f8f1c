import numpy as np
import pandas as pd

from tests.helpers import Trained, curves, scattered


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
