import numpy as np
import pandas as pd
import pytest
from sklearn.impute import KNNImputer

from redoxlab.models.preparation.neighbours import filled_from_neighbours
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


@pytest.mark.parametrize(("blank", "decimals"), [(0.05, 6), (0.4, 6), (0.3, 0), (0.9, 1)])
def test_the_short_cut_fills_as_the_library_does(blank, decimals):
    generator = np.random.default_rng(0)
    cells = generator.normal(size=(400, 6)).round(decimals)
    cells[generator.random(cells.shape) < blank] = np.nan
    rows, donors = cells[:100], cells[100:]
    filled, by_sklearn = (
        filled_from_neighbours(rows, donors, 5),
        KNNImputer().fit(donors).transform(rows),
    )
    is_sure = ~np.isnan(filled)
    np.testing.assert_allclose(filled[is_sure], by_sklearn[is_sure], atol=1e-12)
    assert is_sure.mean() > 0.95 if decimals == 6 else not is_sure.all()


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
