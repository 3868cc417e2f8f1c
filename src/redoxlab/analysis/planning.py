"""Defines `Design`, the planned experiment that `design` returns."""

from pathlib import Path

from xlsxwriter.exceptions import InvalidWorksheetName

from redoxlab.analysis.frames import Place, typed, writing
from redoxlab.errors import StudyError
from redoxlab.optimize.run_sheet import first_sheet, longer_sheet
from redoxlab.report.figures.designs import points_chart
from redoxlab.report.figures.style import styled
from redoxlab.report.tables.csv_file import write_csv
from redoxlab.report.tables.workbook import write_workbook
from redoxlab.report.text.run_sheet import sheet_text
from redoxlab.study import Study
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.reshaping.reading import read_long_table


class Design:
    """Holds a planned experiment. Print it for what it can show.

    Attributes
    ----------
    runs : DataFrame
        The run sheet, in the order in which to run it, with blank results.
    kind : str
        As `design.kind` names it.
    effects : DataFrame
        For each term, the smallest effect that it is likely to find, and its aliases.
    """

    def __init__(self, study: Study, table: TableFile | None) -> None:
        self._study, self._has_commas = study, study.data.decimal == "comma"
        if bool(study.design.add) != (table is not None):
            raise StudyError("design.add and a table to add to go together: give both or neither.")
        if table is None:
            self._sheet = sheet = first_sheet(study)
        else:
            raw = read_long_table([table], study)
            cleaned = clean_table(raw, study, to_model=False)
            self._sheet = sheet = longer_sheet(raw, cleaned, study)
            self._has_commas = cleaned.decimal == "comma"
        self.kind, self.runs = sheet.kind, typed(sheet.frame, sheet.frame.columns)
        self.effects = sheet.outlook.terms.copy()
        self.effects["smallest effect"] *= study.design.scatter or 1

    def save(self, path: Place) -> Path:
        """Write the run sheet. It never replaces a file, which may hold results.

        Parameters
        ----------
        path : path
            Its name ends in .csv or .xlsx.

        Returns
        -------
        Path

        Examples
        --------
        >>> plan = redoxlab.design("Yield", optimization={"bounds": {"pH": [3, 9]}})
        >>> plan.save(folder / "runs.csv").name
        'runs.csv'
        """
        with writing(path, ".csv", ".xlsx") as file:
            if file.exists():
                raise StudyError(f"{file} exists, and is never replaced. Use a new name.")
            if file.suffix.lower() == ".csv":
                write_csv(self._sheet.frame, file, self._has_commas)
            else:
                name = next(iter(self._study.data.sheets), "Runs")
                try:
                    write_workbook({name: self._sheet.frame}, file)
                except InvalidWorksheetName:
                    raise StudyError(
                        f"data.sheet: Excel allows no sheet '{name}'. A name has at most 31 "
                        "characters, and none of / \\ ? * : [ ]."
                    ) from None
        return file

    def save_figure(self, path: Place) -> Path:
        """Draw the points, for each pair of factors.

        Parameters
        ----------
        path : path
            Its name ends in .png or .svg. A file of that name is replaced.

        Returns
        -------
        Path

        Examples
        --------
        >>> plan = redoxlab.design("Yield", optimization={"bounds": {"pH": [3, 9]}})
        >>> plan.save_figure(folder / "points.png").name
        'points.png'
        """
        with writing(path, ".png", ".svg") as file, styled():
            picture = points_chart(self._sheet.points).render()
            file.write_bytes(picture.png if file.suffix.lower() == ".png" else picture.svg)
        return file

    def __repr__(self) -> str:
        return sheet_text(self._sheet, self._study.design.scatter)
