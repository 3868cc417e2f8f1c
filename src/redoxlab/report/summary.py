"""summary.json: a run's results for programs to read."""

from dataclasses import asdict
from typing import Any

from redoxlab.report.results import Results

SUMMARY_FORMAT = 1


def summarise(results: Results) -> dict[str, Any]:
    table, splits, data = results.model.table, results.splits, results.study.data
    return {
        "format": SUMMARY_FORMAT,
        "study": results.study.study,
        "seed": results.study.seed,
        "data": {"file": table.file_name, "sha256": table.sha256, "simulated": data.simulated},
        "rows": {
            "read": table.rows_read,
            "used": len(table.inputs),
            "train": len(splits.training_rows),
            "test": len(splits.test_rows),
        },
        "inputs": results.model.inputs,
        "runs": {
            "count": table.runs.number.nunique(),
            "found_by": table.runs.method,
            "axis": table.runs.axis,
        },
        "validation": {
            "by": splits.level,
            "folds": splits.fold.nunique(),
            "leave_one_out": splits.leave_one_out,
        },
        "findings": [
            asdict(finding) | {"rows": list(finding.rows)} for finding in results.findings
        ],
        "targets": {name: _target(results, name) for name in results.model.targets},
    }


def _target(results: Results, name: str) -> dict[str, Any]:
    model, comparison = results.model.targets[name], results.comparisons[name]
    assessment = model.assessment
    return {
        "best_model": comparison.best.model,
        "predictable": assessment.predictable,
        "verdict": model.verdict,
        "rows_trained_on": len(model.training.y),
        "models": {
            zoo_name: {part: asdict(scores) for part, scores in contender.scores.items()}
            | {"params": contender.recipe and contender.recipe.params, "error": contender.error}
            for zoo_name, contender in comparison.contenders.items()
        },
        "validation": {level: asdict(scores) for level, scores in assessment.scores.items()},
        "baseline": {level: asdict(scores) for level, scores in assessment.baselines.items()},
        "importance": results.explanations[name].attribution.importance.to_dict(),
    }
