import numpy as np
import pandas as pd
import pytest

from redoxlab.models.preparation.preprocessing import Preprocessor
from tests.helpers import curves


def test_a_blank_is_the_mean_of_five_neighbours_on_scaled_columns():
    # Unscaled, the volume alone would choose the neighbours, from both clusters.
    known = pd.DataFrame(
        {
            "pH": [3.0] * 5 + [9.0] * 5,
            "volume": [100.0, 300, 500, 700, 900] * 2,
            "gap": [1.0, 2, 3, 4, 5] + [50.0] * 5,
        }
    )
    row = pd.DataFrame({"pH": [3.0], "volume": [500.0], "gap": [np.nan]})
    assert Preprocessor().fit(known).impute(row).iloc[0].tolist() == pytest.approx([3, 500, 3])
    assert np.isnan(row.loc[0, "gap"])


def test_encodings():
    known = pd.DataFrame({"Salt": ["NaCl", "NO", "NaCl"], "j": [1.0, 2, 3]})
    preprocessor = Preprocessor().fit(known)
    rows = pd.DataFrame({"j": [3.0, 2.0], "Salt": ["NO", "KCl"]})
    assert preprocessor.encode(rows, "one_hot").tolist() == [[3, 0, 1], [2, 0, 0]]
    assert preprocessor.encode(rows, "scaled")[:, 0] == pytest.approx([1.5**0.5, 0])
    assert preprocessor.encode(rows, "label").to_numpy().tolist() == [[3, 1], [2, -1]]
    native = preprocessor.encode(rows, "category")["x1"]
    assert (native.dtype, native.isna().tolist()) == ("category", [False, True])
    assert preprocessor.origins("one_hot") == [("j", None), ("Salt", "NaCl"), ("Salt", "NO")]


def test_a_column_that_is_empty_in_a_fold_keeps_its_place():
    inputs = curves().drop(columns="y").astype({"Time, min": float}).assign(pH=np.nan)
    preprocessor = Preprocessor().fit(inputs)
    encoded = preprocessor.encode(preprocessor.impute(inputs), "scaled")
    assert encoded.shape == (120, 6)
    assert np.isfinite(encoded).all()
