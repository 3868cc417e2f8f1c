import json

import pytest

from redoxlab.project.datasets.figures import figure_files


@pytest.mark.parametrize("stored_as", ["{:02}", "{:02}_title"], ids=["by number", "format 1"])
def test_each_of_over_a_hundred_figures_has_its_own_file(stored_as, tmp_path):
    numbers = range(1, 111)
    for number in numbers:
        (tmp_path / f"{stored_as.format(number)}.png").write_text(str(number))
    (tmp_path / "captions.json").write_text(json.dumps({f"{n:02}_title": {} for n in numbers}))
    found = {name: file.read_text() for name, file in figure_files(tmp_path).items()}
    assert found == {f"{number:02}_title.png": str(number) for number in numbers}
