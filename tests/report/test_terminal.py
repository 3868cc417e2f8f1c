"""The advice that a run prints."""

import pytest

from redoxlab.report.text.best_conditions import best_conditions
from redoxlab.report.text.terminal import advice_lines
from tests.helpers import REMOVAL, J, Trained, treatments


@pytest.mark.parametrize("other", [{}, {"Wear (mg)": {"goal": "minimize"}}])
def test_it_leads_as_the_report_does_with_the_most_run_case_and_not_the_easiest(other):
    frame = treatments(150)
    is_usual = (frame["Pollutant"] == "Phenol") & (frame["Initial conc (mg/L)"] == 50)
    frame = frame[is_usual | (frame.index % 2 == 0)]
    frame = frame.assign(**dict.fromkeys(other, frame[J] ** 1.5 + frame["pH"]))
    trained = Trained(frame, targets=REMOVAL | other)
    advice = trained.advice()
    (told,) = best_conditions(trained.model, advice)
    lines = advice_lines(advice, trained.model)
    assert told.usual.number > 0
    assert lines[1].endswith(f" for Phenol, 50 mg/L, the most run of 4 cases. {told.usual.text}")
    assert "    Pollutant: Phenol (given)" in lines
