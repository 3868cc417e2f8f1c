"""Takes a table through `redoxlab new`, and on from its unedited draft."""

from pathlib import Path

import pandas as pd

from redoxlab.project.new_study import draft_study
from redoxlab.project.yaml_text import load_yaml
from tests.helpers import Trained, advise, cleaned, quick

SIMULATED = Path(__file__).parent / "simulated"
SMOOTH = quick("quadratic", "gaussian_process") | {"forms": ["plain", "kinetic"], "blend": False}


class Drafted:
    def __init__(self, table, target=None, folder=None, added=""):
        """Drafts a study for the table, and cleans the table under it.

        `table` is a frame, or the name of a simulated file. `added` is pasted at the end.
        """
        if isinstance(table, pd.DataFrame):
            self.path = folder / "table.csv"
            table.to_csv(self.path, index=False)
        else:
            self.path = SIMULATED / f"{table}.csv"
        self.target = target or pd.read_csv(self.path).columns[-1]
        self.draft = draft_study([self.path], [self.target], {}, self.path.parent)
        self.settings = load_yaml(self.draft.text + added)
        self.table = cleaned(self.path, **self.settings)

    @property
    def roles(self):
        return {name: column.role for name, column in self.table.schema.columns.items()}

    @property
    def questions(self):
        findings = self.table.schema.findings + self.table.findings
        return [finding for finding in findings if finding.severity == "question"]

    def trained(self, modelling=SMOOTH):
        return Trained(self.path, **self.settings, modelling=modelling)

    def advice(self, modelling=SMOOTH):
        trained = self.trained(modelling)
        return advise(trained.model, trained.study)
