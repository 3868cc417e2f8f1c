"""Writes a methods paragraph, and answers the EMBRACE checklist, from what this run really did."""

from redoxlab.compute.environment import library_versions
from redoxlab.models.blend import BLEND
from redoxlab.models.zoo import ZOO
from redoxlab.report.results import Results
from redoxlab.report.text.designs import method_text
from redoxlab.report.text.measured import methods_text
from redoxlab.report.text.model_prose import FORM_PHRASES, in_prose, model_name
from redoxlab.report.text.models import folds_text
from redoxlab.report.text.wording import (
    counted,
    difference_text,
    joined_with_and,
    number_text,
    r2_text,
)
from redoxlab.schema.columns import BLANK
from redoxlab.tables.cells.censored import CENSORED

EMBRACE = "Zhu, Boehm and Ren 2024, doi 10.1021/acs.est.4c09611"
_SEARCHES = {
    "race": "grid search",
    "grid": "grid search",
    "random": "random search",
    "bayesian": "Bayesian search (Optuna's tree-structured Parzen estimator)",
}
_DROPPED = {
    "no_target": "without a result",
    "no_setting": "of the design with a blank setting",
    "duplicate_dropped": "duplicated",
    "summary_row": "totals or averages",
}
_SOFTWARE = {
    name.lower(): name
    for name in (
        *("Python", "Kedro", "NumPy", "SciPy", "LightGBM", "CatBoost", "XGBoost", "Optuna"),
        "PySwarms",
    )
}
_IN_FOLDS = (
    "Outlier limits, imputation, scaling and encoding were fitted inside the training part of "
    "each fold. Column types, label spellings, runs and excluded columns were determined from "
    "all rows."
)


def checklist(results: Results) -> dict[str, str]:
    """Returns the checklist's answers, which one after the other are the methods paragraph."""
    designs = [method_text(name, design) for name, design in results.designs.items()]
    return {
        "Data": _data(results),
        **({"Design": " ".join(designs)} if designs else {}),
        "Rows per input": _rows_per_input(results),
        "Outliers": _outliers(results),
        "Missing data": _missing(results),
        "Splitting": _splits(results),
        "Literature data": _sources(results),
        "Preprocessing inside each fold": _IN_FOLDS,
        "Search": _search(results),
        "Scores and baselines": " ".join(_scores(results, name) for name in results.model.targets),
        "Uncertainty and explanation": _explanation(results),
        "Optimisation": _optimisation(results),
        "Seed and software": _software(results),
    }


def _rows_with(results: Results, *kinds: str) -> set[int]:
    return {
        row
        for finding in results.findings_by_long_row
        if finding.kind in kinds
        for row in finding.rows
    }


def _data(results: Results) -> str:
    table, used = results.model.table, len(results.model.table.inputs)
    dropped = [
        f"{count} {why}"
        for kind, why in _DROPPED.items()
        if (count := len(_rows_with(results, kind) - set(table.inputs.index)))
    ]
    text = (
        f"The {'simulated ' * results.study.data.simulated}table held {table.rows_read} rows, "
        f"{'all of which' if used == table.rows_read else f'of which {used}'} were used"
        + (f" (excluded: {', '.join(dropped)})." if dropped else ".")
    )
    if table.runs.method == "none":
        return f"{text} Each row was taken as an experiment of its own."
    if table.runs.day:
        return f"{text} They were a log of {counted(table.runs.number.nunique(), 'reactor')}."
    how = {"run column": "named by a column", "replicates": "as replicates of one setting"}
    found = how.get(table.runs.method, f"inferred from {table.runs.method}")
    return f"{text} They formed {counted(table.runs.number.nunique(), 'run')}, {found}."


def _rows_per_input(results: Results) -> str:
    table = results.model.table
    (rows, inputs), labels = table.inputs.shape, len(results.model.table.labels)
    runs = table.runs.number.nunique()
    by_run = f" ({number_text(runs / inputs)} runs)" * (runs < rows)
    return (
        f"With {counted(inputs, 'input')} ({inputs - labels} numeric, {labels} categorical), "
        f"there were {number_text(rows / inputs)} rows{by_run} per input."
    )


def _outliers(results: Results) -> str:
    cleaning = results.study.cleaning
    if cleaning.outliers == "none":
        return "No outlier rule was applied."
    rule = {
        "slips": f"isolated values beyond {cleaning.sigma:g}σ consistent with a typing error",
        "three_sigma": f"values beyond {cleaning.sigma:g}σ of their column's mean",
    }[cleaning.outliers]
    targets = results.model.targets.values()
    rows = {row for t in targets for finding in t.outliers for row in finding.rows}
    return (
        f"Rows with physically impossible values, or with {rule}, were left out of training "
        f"({counted(len(rows), 'row')} in the final fit). Only the impossible ones were left out "
        "of the scores."
    )


def _missing(results: Results) -> str:
    inputs, sentences = results.model.table.inputs, []
    if filled := _rows_with(results, "filled_from_run"):
        sentences.append(f"Blanks in {counted(len(filled), 'row')} were filled from their own run.")
    if blanks := int(inputs.isna().sum().sum()):
        share = number_text(100 * blanks / inputs.select_dtypes("number").size, 2)
        sentences.append(
            f"Missing numbers ({blanks}, or {share} % of the numeric cells) were imputed as the "
            f"mean of the {results.study.cleaning.neighbours} nearest training rows."
        )
    if censored := _rows_with(results, CENSORED):
        sentences.append(
            f"Results beyond the limits of the method ({counted(len(censored), 'row')}) were "
            "replaced by the stated limit or, where there was none, by half of the lowest reading "
            "(for a removal, by the highest reading or by 0)."
        )
    if labels := int((inputs == BLANK).sum().sum()):
        sentences.append(f"Missing labels ({labels}) formed a category of their own.")
    return " ".join(sentences) or "No input cell was blank."


def _splits(results: Results) -> str:
    splits = results.splits
    if splits.test_rows.empty:
        text = f"The table was too small for a test set, so scores come from {folds_text(splits)}."
    elif splits.level == "days":
        text = (
            f"The models were tested forward in time: each of {splits.count} periods was predicted "
            f"from the days before it, and {counted(len(splits.test_rows), 'row')} were a test set."
        )
    else:
        given = results.model.table.given_test
        how = "as the table specifies" if given is not None and given.any() else "at random"
        whole = f", with {splits.level} kept whole" * (splits.level != "rows")
        text = (
            f"A test set of {counted(len(splits.test_rows), 'row')} was set aside {how}, and the "
            f"other {len(splits.training_rows)} were divided into {splits.count} folds{whole}."
        )
        text += " The design's centre points were never held out." * bool((splits.fold < 0).any())
    if splits.level == "rows" and results.model.table.runs.method != "none":
        text += " Rows of one run could fall on both sides of a split."
    elif _rows_with(results, "split_cuts_groups"):
        text += f" The given test set shares {splits.level} with the training rows."
    return text


def _sources(results: Results) -> str:
    source = results.model.table.source
    if source is None:
        return "No source was recorded, so transfer between papers or laboratories was not tested."
    text = f"The rows came from {counted(source.nunique(), 'source')}"
    if results.splits.level == "sources":
        return f"{text}, each kept whole in every split."
    scored = all("sources" in t.assessment.results for t in results.model.targets.values())
    return f"{text}, which could fall on both sides of that split" + (
        "; a further cross-validation held out whole sources." if scored else "."
    )


def _search(results: Results) -> str:
    comparisons, modelling = results.comparisons.values(), results.study.modelling
    tried = [recipe for comparison in comparisons for recipe in comparison.search.recipes]
    models = [model_name(model) for model in ZOO if any(recipe.model == model for recipe in tried)]
    forms = [text for form, text in FORM_PHRASES.items() if any(r.form.name == form for r in tried)]
    searches = joined_with_and(list(dict.fromkeys(_SEARCHES[name] for name in modelling.search)))
    left_out = sum(comparison.search.left_out for comparison in comparisons)
    text = (
        f"The hyperparameters of {counted(len(models), 'model')} ({joined_with_and(models)}) were "
        f"tuned by {searches} on the cross-validated root-mean-square error (RMSE), over "
        f"{counted(len(tried), 'candidate')}."
    )
    if left_out:
        text += (
            " The grids were cut short in proportion to the number of experiments, and for models "
            "that were clearly behind."
        )
    if forms[1:]:
        text += f" The following representations were compared: {'; '.join(forms)}."
    elif forms != [FORM_PHRASES["plain"]]:
        text += f" The models used {forms[0]}."
    if forms[1:] and modelling.evaluations is None and "grid" in searches:
        by_a_like = ", or of a like model's" * ("race" in modelling.search)
        text += f" Each model's representation was selected at the start of its grid{by_a_like}."
    if any(BLEND in comparison.contenders for comparison in comparisons):
        text += (
            " A weighted mean of the models was also evaluated, with weights fitted to out-of-fold "
            "predictions and shrunk towards a fixed mean."
        )
    return (
        f"{text} Model selection was cross-fitted rather than nested, and the selected model was "
        "refitted on all rows."
    )


def _scores(results: Results, name: str) -> str:
    model, comparison = results.model.targets[name], results.comparisons[name]
    assessment, unit = model.assessment, results.model.table.target_units[name]
    if model.is_untested:
        return f"For {name}, the design was saturated, so its equation was not tested or scored."
    levels = sorted(assessment.results.items(), key=lambda item: item[0] != assessment.level)
    scores = [
        f"{difference_text(result.scores.rmse, unit)} on held-out {level} (R² "
        f"{r2_text(result.scores.r2)}; predicting the mean gave "
        f"{number_text(result.baseline.rmse)})"
        for level, result in levels
    ]
    scores += [
        f"{number_text(result.scores.rmse)} on held-out labels of {column}"
        for column, result in assessment.on_new_labels.items()
    ]
    test = comparison.contenders[comparison.best.model].scores["test"]
    if test.rmse is not None:
        scores.append(f"{number_text(test.rmse)} on the test set (R² {r2_text(test.r2)})")
    text = f"For {name}, the selected model was {in_prose(comparison.best)}. "
    text += f"Its RMSE was {joined_with_and(scores)}."
    if beside := assessment.with_impossible_rows:
        text += (
            f" With {counted(assessment.impossible_rows, 'physically impossible row')} included, "
            f"the first of these was {number_text(beside.rmse)} (R² {r2_text(beside.r2)})."
        )
    linear = comparison.contenders.get("linear")
    if linear and linear.recipe and comparison.best.model != "linear":
        error = number_text(linear.scores["cv"].rmse)
        text += f" As a second baseline, {in_prose(linear.recipe)} gave {error}."
    failure = "was not significant" if model.equation else "did not clearly outperform the mean"
    return f"{text} The selected model {failure}." if model.verdict else text


def _explanation(results: Results) -> str:
    attributions = [explanation.attribution for explanation in results.explanations.values()]
    how = joined_with_and(
        list(dict.fromkeys(f"permutation SHAP on {len(a.rows)} rows" for a in attributions))
    )
    kinds = [
        "those of least squares" if target.equation else "conformal, from held-out errors"
        for target in results.model.targets.values()
    ]
    text = (
        f"The 90 % prediction intervals are {' or '.join(dict.fromkeys(kinds))}. Importance is the "
        f"mean absolute value of {how}, and shows association, not cause."
    )
    return f"{text} {methods_text(results.measured, results.study.description)}".strip()


def _optimisation(results: Results) -> str:
    advice, settings = results.recommendations, results.study.optimization
    if not advice.optima:
        return "No optimum was recommended."
    swarm = settings.swarm
    where = "near the measured rows" if settings.near_data else "anywhere within the bounds"
    judged = "the prediction"
    if settings.deviations and not results.is_by_equations:
        judged = (
            f"a conservative estimate (the prediction less {settings.deviations:g} σ of its "
            "uncertainty, from a Gaussian process scaled to the held-out errors)"
        )
    how = (
        f"by particle swarm ({counted(swarm.restarts, 'swarm')} of {swarm.particles} particles, up "
        f"to {swarm.iterations} iterations)"
    )
    how = "among a list of candidates" if advice.from_a_list else how
    is_checked = any(len(design.confirmation) for design in results.designs.values())
    repeats = any(optima.evidence["repeat_row"].notna().any() for optima in advice.optima.values())
    sought = joined_with_and(
        [f"the {objective.text(objective.name)}" for objective in advice.searched]
    )
    subject_to = f", subject to {joined_with_and(advice.demands)}," if advice.demands else ""
    return (
        f"Conditions were optimised for {sought}{subject_to} {where} {how} on {judged}"
        + ", and the trade-off by NSGA-II" * bool(advice.front and not advice.from_a_list)
        + ", on which the highest Derringer-Suich desirability was chosen"
        * bool(advice.front and advice.front.is_by_desirability)
        + ". A measured run was kept where nothing could be counted on to do better" * repeats
        + ". The optima are predictions"
        + ("." if is_checked else ", and were not confirmed by experiment in this analysis.")
    )


def _software(results: Results) -> str:
    used = {model for comparison in results.comparisons.values() for model in comparison.contenders}
    unused = {"kedro-datasets", "matplotlib", *({"lightgbm", "catboost", "xgboost"} - used)}
    for name, is_used in [
        ("optuna", {"random", "bayesian"} & set(results.study.modelling.search)),
        ("pymoo", results.recommendations.front),
        ("pyswarms", results.recommendations.optima and not results.recommendations.from_a_list),
    ]:
        unused |= set() if is_used else {name}
    trained, now = results.model.libraries, library_versions()
    versions = [
        f"{_SOFTWARE.get(name.removesuffix('-cpu'), name)} {version}"
        + (f" (after training, {now.get(name)})" * (now.get(name) != version))
        for name, version in trained.items()
        if name.removesuffix("-cpu") not in unused
    ]
    return f"The analysis used {joined_with_and(versions)}, with random seed {results.study.seed}."
