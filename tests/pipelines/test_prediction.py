import pandas as pd
import pytest

from tests.lab import Lab


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"))
    lab.run(pipelines="data_processing,modelling")
    return lab


def predict(lab, text, succeed=True):
    (lab.folder / "new.csv").write_text(text)
    output = lab.run(f"prediction.path={lab.folder / 'new.csv'}", "prediction", succeed)
    return lab.csv("predictions.csv") if succeed else output


def test_every_row_is_kept_in_order_with_its_other_columns(lab):
    predicted = predict(
        lab,
        "ID;time, MIN;Salt;pH;j [mA/cm2];y\n"
        "NA;60;nacl;7;20,5;\nb;10;NO;7;20,5;\nb;10;NO;7;20,5;\nc;10;KBr;;20;n.d.\n",
    )
    assert list(predicted) == [
        *("ID", "time, MIN", "Salt", "pH", "j [mA/cm2]", "y"),
        *("y predicted", "y low", "y high", "in_domain", "domain_note"),
    ]
    assert list(predicted["ID"]) == ["NA", "b", "b", "c"]
    assert list(predicted["in_domain"]) == [True, True, True, False]
    assert predicted["y predicted"][:2].tolist() == pytest.approx([94.8, 21.8], abs=8)


def test_the_predictions_can_be_predicted_again(lab):
    first = predict(lab, lab.table.read_text())
    again = predict(lab, first.to_csv(index=False))
    pd.testing.assert_series_equal(again["y predicted"], first["y predicted"])
    assert "y predicted (earlier)" in again


def test_a_missing_input_is_named(lab):
    output = predict(lab, '"Time, min",Salts,pH,j [mA/cm2]\n10,NO,7,20\n', succeed=False)
    assert "lacks the input 'Salt'. Did you mean 'Salts'?" in output


def test_a_missing_path_is_named(lab):
    assert "prediction.path is missing" in lab.run("", "prediction", succeed=False)
