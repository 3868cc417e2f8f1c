"""How fast each search strategy found a good candidate."""

import numpy as np

from redoxlab.models.search import Histories
from redoxlab.report.charts import BLUE, GREEN, GREY, ORANGE, Chart, panels, styled
from redoxlab.report.model_wording import title

_LINES = {
    "race": (GREEN, "-."),
    "grid": (GREY, ":"),
    "random": (ORANGE, "--"),
    "bayesian": (BLUE, "-"),
}


@styled()
def search_charts(target: str, histories: Histories) -> list[Chart]:
    models = list(dict.fromkeys(model for model, _ in histories))
    figure, axes = panels(len(models), 3, 3.3, 2.7)
    for (model, strategy), errors in histories.items():
        ax, (colour, style) = axes[models.index(model)], _LINES[strategy]
        best = np.log1p(np.minimum.accumulate(errors))
        evaluations = np.arange(1, len(best) + 1)
        ax.step(evaluations, best, where="post", color=colour, ls=style, label=strategy.title())
        ax.plot(evaluations[-1], best[-1], "o", color=colour, ms=3)
        ax.set_title(title(model), fontweight="bold")
        ax.locator_params("x", integer=True)
    axes[0].legend()
    figure.supxlabel("Evaluations", fontsize=10)
    figure.supylabel("Lowest log(1 + MSE) so far", fontsize=10)
    caption = "The cross-validated error of the best candidate so far, on the same folds."
    return [Chart(f"Search strategies: {target}", caption, figure)]
