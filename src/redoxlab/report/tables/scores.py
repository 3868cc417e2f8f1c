"""Gives scores and recommendations as flat tables."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.models.search.comparison import Comparison
from redoxlab.models.validation.assessment import LevelResult
from redoxlab.optimize.recommend import Recommendations
from redoxlab.report.text.models import form_text, settings_text


def metrics_table(comparisons: Mapping[str, Comparison]) -> pd.DataFrame:
    return pd.DataFrame(
        {"target": target, "model": name}
        | {
            f"{part} {metric}": value
            for part, scores in contender.scores.items()
            for metric, value in asdict(scores).items()
        }
        | {
            "form": contender.recipe and form_text(contender.recipe),
            "hyperparameters": contender.recipe and settings_text(contender.recipe),
            "why unscored": contender.failure and contender.failure.reason,
        }
        for target, comparison in comparisons.items()
        for name, contender in comparison.contenders.items()
    )


def level_scores(result: LevelResult) -> dict[str, Any]:
    verdict: dict[str, Any] = {"groups": result.groups, "beats_the_mean": result.beats_the_mean}
    if result.r2_after_the_start is not None:
        verdict["r2_after_the_start"] = result.r2_after_the_start
    if result.of_the_removal:
        verdict |= {
            f"{name}_of_the_removal": getattr(result.of_the_removal, name)
            for name in ("r2", "rmse")
        }
    return asdict(result.scores) | asdict(result.spread) | verdict


def search_lines(comparison: Comparison) -> list[dict[str, Any]]:
    """Lists how each strategy did for each model, by the polarisation paper's log(1 + MSE)."""
    lines = []
    for (model, strategy), errors in comparison.search.histories.items():
        scored = bool(np.isfinite(errors).any())
        lines.append(
            {
                "model": model,
                "search": strategy,
                "evaluations": len(errors),
                "log_1_plus_mse": float(np.log1p(min(errors))) if scored else None,
                "found_at": int(np.argmin(errors)) + 1 if scored else None,
            }
        )
    return lines


def misses_table(recommendations: Recommendations) -> pd.DataFrame:
    rows = [
        (m.objective, m.case, m.reason, m.nearest, "; ".join(m.blocked_by))
        for m in recommendations.misses
    ]
    return pd.DataFrame(rows, columns=["objective", "case", "reason", "nearest", "in_the_way"])


def stacked(by_target: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(by_target, names=["target"]).reset_index("target")
