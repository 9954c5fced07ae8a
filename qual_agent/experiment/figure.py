"""The paper's Figure 4: success against experience, for each kind of learner and each regime."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from qual_agent.experiment.study import Score
from qual_agent.experiment.trials import REGIMES, Regime
from qual_agent.files import write_atomically

MARKERS = "osD^vP*X"
"""So that the curves can be told apart without their colours."""


def mean_and_error(scores: Sequence[Score], kind: str, step: int, regime: Regime) -> tuple[float, float]:
    """The mean success of a kind's learners, and its standard error, which is NaN for a single learner."""
    rates = [getattr(score, regime) for score in scores if (score.kind, score.step) == (kind, step)]
    return float(np.mean(rates)), float(np.std(rates, ddof=1) / np.sqrt(len(rates)) if len(rates) > 1 else np.nan)


def draw_figure(scores: Sequence[Score], path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    steps = sorted({score.step for score in scores})
    for axes, regime in zip(figure.subplots(1, len(REGIMES), sharey=True), REGIMES, strict=True):
        for index, kind in enumerate(dict.fromkeys(score.kind for score in scores)):
            means, errors = zip(*(mean_and_error(scores, kind, step, regime) for step in steps), strict=True)
            axes.errorbar(steps, means, errors, label=kind, marker=MARKERS[index % len(MARKERS)], ms=4, capsize=2)
        axes.set(title=f"{regime.capitalize()} trials", xlabel="Steps of experience", ylim=(-0.02, 1.02))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.locator_params("x", nbins=5)
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("Trials won (mean and standard error)")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    write_atomically(path, picture.getvalue())
