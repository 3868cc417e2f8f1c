"""Offers the ways in from Python. They need no study file and no Kedro, and write nothing."""

from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from redoxlab.analysis.frames import (
    Table,
    Tables,
    Targets,
    as_file,
    as_files,
    finding_texts,
    typed_batch,
)
from redoxlab.analysis.planning import Design
from redoxlab.analysis.reading import cleaned_from, study_from, with_their_labels
from redoxlab.analysis.result import Result
from redoxlab.analysis.suggestion import suggestion
from redoxlab.compute.queue import Progress, TaskQueue, running_on
from redoxlab.errors import StudyError
from redoxlab.models.validation.splits import make_splits
from redoxlab.models.zoo import models_for
from redoxlab.optimize.space.declared import declared_space
from redoxlab.optimize.space.search_space import SearchSpace
from redoxlab.pipelines.modelling.nodes import train
from redoxlab.pipelines.optimization.nodes import plan_of, recommend
from redoxlab.pipelines.reporting.nodes import explain_models, results_of
from redoxlab.study import parse_study
from redoxlab.tables.reshaping.reading import read_long_table


def analyse(
    table: Tables,
    targets: Targets,
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Result:
    """Clean a table, compare models, explain the best, and find the best conditions.

    It gives the numbers that `kedro run` gives for the same table and settings.

    Parameters
    ----------
    table : DataFrame or path, or a list or dict of them
        In any layout that a file may have. A DataFrame is never changed. Findings number its rows
        as a spreadsheet would, so the first is row 2.
    targets : str, list or dict
        The columns to predict, as under `targets` in a study file.
    executor : concurrent.futures.Executor, optional
        Runs the fits, in place of a worker process on each core. It is not shut down.
    progress : callable, optional
        Called as ``progress(step, done, total)``. Without it, only a terminal gets a bar.
    **settings
        Any other key of a study file, such as `columns`, `modelling`, `optimization` or `seed`.
        Given an `output_dir`, finished fits are kept there and are not done again.

    Returns
    -------
    Result

    Raises
    ------
    StudyError
        If a setting or the table is wrong. The message says what to change.

    Examples
    --------
    A simulated table, whose removal peaks at pH 5:

    >>> import pandas as pd, redoxlab
    >>> table = pd.DataFrame(
    ...     [(ph, j, 50 + j - (ph - 5) ** 2) for ph in range(3, 10) for j in (10, 20, 30)],
    ...     columns=["pH", "Current density (mA/cm2)", "Removal (%)"],
    ... )
    >>> result = redoxlab.analyse(
    ...     table, "Removal (%)", modelling={"models": ["quadratic"]}, compute={"workers": 1}
    ... )
    >>> result.optima[["pH", "Current density (mA/cm2)", "Removal (%) predicted"]].round(1)
        pH  Current density (mA/cm2)  Removal (%) predicted
    0  5.0                      30.0                   80.0
    """
    if not (executor is None or hasattr(executor, "submit")):
        raise StudyError("executor: give an Executor. For a number of cores, use compute.workers.")
    if not (progress is None or callable(progress)):
        raise StudyError("progress: give a function of (step, done, total).")
    output_dir = settings.pop("output_dir", None)
    cleaned, study, listed = cleaned_from(table, targets, settings)
    models_for(study.modelling)
    splits = make_splits(cleaned, study.validation, study.seed)
    plan = plan_of(cleaned, study, listed)
    cache_in = Path(output_dir).expanduser() if output_dir else None
    queue = replace(TaskQueue.of(study.compute, cache_in), executor=executor, progress=progress)
    queue.get_ready()
    with running_on(queue):
        model, by_fold, comparisons = train(cleaned, splits, study)
        advice = recommend(model, plan)
        explanations = explain_models(model, by_fold, comparisons, study.reporting, study.seed)
        results = results_of(model, comparisons, explanations, advice, study)
    # The result outlives the caller's executor and callback, and may be pickled.
    later = replace(queue, executor=None, progress=None, workers=1 if executor else queue.workers)
    return Result(results, plan, later)


def suggest(
    table: Tables | None, targets: Targets, candidates: Table | None = None, **settings: Any
) -> pd.DataFrame:
    """Propose the next experiments, from any number of rows. It trains no model, and is quick.

    Parameters
    ----------
    table : DataFrame, path or None
        The experiments so far. A row with no result yet is pending, and is not proposed again.
    targets : str, list or dict
        As for `analyse`.
    candidates : DataFrame or path, optional
        The only settings that may be proposed, one to a row, as `optimization.candidates`.
    **settings
        As for `analyse`. `optimization` says what may be tried, and holds `batch_size`.

    Returns
    -------
    DataFrame
        As next_experiments.csv: your own columns, with the results to fill in, and then what each
        run may give. Its ``attrs["findings"]`` says what was assumed or left out.

    Raises
    ------
    StudyError
        If a setting or a table is wrong. The message says what to change.

    Examples
    --------
    >>> import pandas as pd, redoxlab
    >>> so_far = pd.DataFrame({"pH": [3, 5, 7, 9], "Removal (%)": [41, 70, 72, 38]})
    >>> allowed = pd.DataFrame({"pH": [3, 4, 5, 6, 7, 8, 9]})
    >>> batch = redoxlab.suggest(so_far, "Removal (%)", allowed, optimization={"batch_size": 1})
    >>> batch["pH"].tolist()
    [6.0]
    """
    is_nothing = table is None or (isinstance(table, pd.DataFrame) and not table.shape[1])
    files = [] if table is None or is_nothing else as_files(table)
    study, named = study_from(files, targets, settings)
    if named and candidates is not None:
        raise StudyError("Give candidates or optimization.candidates, not both.")
    raw = read_long_table(files, study, may_be_empty=True) if files else None
    if raw:
        study = with_their_labels(study, files, raw)
    found = suggestion(
        raw, study, named if candidates is None else as_file(candidates, "candidates")
    )
    sheet = typed_batch(found.sheet, found.table) if found.table else found.sheet
    sheet.attrs = {"findings": finding_texts(found.findings)}
    return sheet


def design(targets: Targets, table: Table | None = None, **settings: Any) -> Design:
    """Plan a designed experiment, or add runs to a table.

    Parameters
    ----------
    targets : str, list or dict
        As for `analyse`. Each gets a blank column.
    table : DataFrame or path, optional
        The runs so far, for `design.add`.
    **settings
        The factors are `optimization.bounds` and `.categories`. `design` has the kind and the rest.

    Returns
    -------
    Design

    Raises
    ------
    StudyError
        If the design does not suit the factors. The message says what to change.

    Examples
    --------
    >>> import redoxlab
    >>> bounds = {"pH": [3, 9], "Current (mA)": [50, 400], "Time (min)": [10, 90]}
    >>> plan = redoxlab.design("Removal (%)", optimization={"bounds": bounds})
    >>> plan.kind, len(plan.runs)
    ('box_behnken', 15)
    """
    file = None if table is None else as_file(table)
    return Design(parse_study(settings | {"targets": targets}), file)


def search_space(
    table: Tables | None = None, targets: Targets = (), **settings: Any
) -> SearchSpace:
    """Return the conditions that may be proposed, as declared or from a table. It trains nothing.

    Parameters
    ----------
    table : DataFrame or path, optional
        With a table, this is the space that `analyse` would search. Without one, the inputs are
        those that `optimization` lists under `bounds`, `categories` and `fixed`, and each
        combination of the categories of its `context` is a case.
    targets : str, list or dict
        As for `analyse`. Without a table, they are needed only if a constraint names one.
    **settings
        As for `analyse`. Without a table, only `optimization` counts.

    Returns
    -------
    SearchSpace

    Examples
    --------
    >>> import redoxlab
    >>> space = redoxlab.search_space(
    ...     optimization={
    ...         "bounds": {"Fe (%)": [0, 80], "Mn (%)": [0, 80]},
    ...         "categories": {"Pollutant": ["Phenol", "Dye"]},
    ...         "context": "Pollutant",
    ...         "constraints": {"terms": {"Fe (%)": 1, "Mn (%)": 1}, "min": 100, "max": 100},
    ...     }
    ... )
    >>> runs = space.sample(4)
    >>> list(runs["Pollutant"]), list((runs["Fe (%)"] + runs["Mn (%)"]).round(6))
    (['Phenol', 'Dye', 'Phenol', 'Dye'], [100.0, 100.0, 100.0, 100.0])
    """
    if table is not None:
        return plan_of(*cleaned_from(table, targets, settings)).space
    study = parse_study(settings | {"targets": targets or "result"})
    return declared_space(study.optimization, study.targets if targets else ())
