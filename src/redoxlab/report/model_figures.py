"""Predicted against measured, for every model."""

import pandas as pd

from redoxlab.models.comparison import Contender
from redoxlab.report.charts import BLUE, GREY, MANY_DOTS, ORANGE, Chart, label_sides, panels, styled
from redoxlab.report.model_wording import title
from redoxlab.report.wording import r2_text


@styled()
def parity_charts(measured: pd.Series, contenders: dict[str, Contender]) -> list[Chart]:
    working = {name: c for name, c in contenders.items() if c.recipe}
    has_test = not next(iter(working.values())).predictions["test"].empty
    held_out, held_out_name = ("test", "Test") if has_test else ("cv", "Held out")
    everything = pd.concat(
        [measured, *(c.predictions[part] for c in working.values() for part in ("train", held_out))]
    )
    margin = 0.04 * (everything.max() - everything.min())
    limits = (everything.min() - margin, everything.max() + margin)
    size = 6 if len(measured) > 200 else 16
    figure, axes = panels(len(working), 4 if len(working) > 9 else 3, 2.5, 2.7)
    for ax, (name, contender) in zip(axes, working.items(), strict=True):
        ax.plot(limits, limits, color=GREY, lw=0.8, zorder=0)
        for part, label, colour, marker in [
            ("train", "Train", BLUE, "o"),
            (held_out, held_out_name, ORANGE, "^"),
        ]:
            predicted = contender.predictions[part]
            label = f"{label} R² {r2_text(contender.scores[part].r2)}"
            alpha = 0.4 if part == "train" else 0.8
            x = measured[predicted.index]
            dots = ax.scatter(x, predicted, size, colour, marker=marker, alpha=alpha, lw=0)
            dots.set(label=label, rasterized=len(everything) > MANY_DOTS)
        ax.set(xlim=limits, ylim=limits, aspect="equal")
        ax.locator_params(nbins=4)
        ax.set_title(title(name), fontweight="bold", fontsize=9, pad=15, y=1)
        ax.legend(
            loc="lower center",
            bbox_to_anchor=(0.5, 0.98),
            ncols=2,
            fontsize=7,
            handlelength=1.2,
            handletextpad=0,
            columnspacing=0.6,
            borderaxespad=0,
        )
    label_sides(figure, f"Measured {measured.name}", f"Predicted {measured.name}")
    caption = "Each model at its best: the chosen one, then the rest by cross-validated error."
    if not has_test:
        caption += " There are no test rows: held-out points come from cross-validation."
    return [Chart(f"Predicted against measured: {measured.name}", caption, figure)]
