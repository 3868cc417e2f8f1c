"""Tests that a study's workbook gives its long table or a question, whatever the layout."""

from collections import Counter

import pytest

import redoxlab
from tests.records.workbooks import Dealt


def read(dealt, folder, **data):
    folder.mkdir(exist_ok=True)
    for name, content in dealt.files.items():
        (folder / name).write_bytes(content)
    return redoxlab.read([folder / name for name in dealt.files], dealt.target, data=data)


@pytest.mark.parametrize("count", [20, pytest.param(300, marks=pytest.mark.slow)])
def test_nearly_all_are_read_unedited_and_none_wrongly_without_a_question(count, tmp_path):
    outcomes, unasked = Counter(), []
    for seed in range(count):
        dealt = Dealt(seed)
        reading = read(dealt, tmp_path / str(seed))
        is_right, is_asked = dealt.is_read_as(reading.table), not reading.questions.empty
        outcomes.update(right=is_right, asked=is_asked)
        unasked += [seed] * (not (is_right or is_asked))
    assert unasked == []
    assert outcomes["right"] >= 0.95 * count
    assert outcomes["asked"] <= 0.15 * count


@pytest.mark.parametrize("count", [20, pytest.param(300, marks=pytest.mark.slow)])
def test_each_is_right_once_its_tables_are_given(count, tmp_path):
    for seed in range(count):
        dealt = Dealt(seed)
        assert dealt.is_read_as(read(dealt, tmp_path / str(seed), tables=dealt.tables).table), seed
