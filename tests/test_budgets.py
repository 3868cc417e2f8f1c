"""The default run may not grow unseen. These are counts, since times depend on the machine."""

from collections import Counter

import numpy as np
import pytest

import redoxlab
from redoxlab.models.preparation.preprocessing import Encoder
from redoxlab.models.recipe import Recipe
from redoxlab.models.zoo import ZOO
from tests.benchmarks.landscapes import LANDSCAPES, TARGET
from tests.helpers import curves

STUDIES = {
    "36 rows": (
        LANDSCAPES["with a category"].sample(36, np.random.default_rng(0)),
        460,
        21_000,
        270_000,
    ),
    "20 curves": (curves(20).rename(columns={"y": TARGET}), 250, 12_000, 260_000),
}


@pytest.mark.slow
@pytest.mark.parametrize(("table", "fits", "trees", "rows"), STUDIES.values(), ids=STUDIES)
def test_a_default_run_keeps_to_its_budget(table, fits, trees, rows, monkeypatch, tmp_path):
    work, fit, encode = Counter(), Recipe.fit, Encoder.encode

    def counted_fit(recipe, *arguments):
        work.update(fits=1, trees=recipe.params.get(ZOO[recipe.model].size, 0))
        return fit(recipe, *arguments)

    def counted_encode(encoder, *arguments):
        encoded = encode(encoder, *arguments)
        work.update(rows=len(encoded))  # each that any member of any model is asked for
        return encoded

    monkeypatch.setattr(Recipe, "fit", counted_fit)
    monkeypatch.setattr(Encoder, "encode", counted_encode)
    result = redoxlab.analyse(table, TARGET, compute={"workers": 1})
    result.save_report(tmp_path / "report.html")
    assert result.metrics["cv rmse"].notna().sum() >= len(ZOO)
    for name, most in {"fits": fits, "trees": trees, "rows": rows}.items():
        assert most / 2 < work[name] <= most, work
