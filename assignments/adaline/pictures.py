"""ADALINE's pictures: the learning curve, and the boundaries of the least-squares layer."""

import numpy as np

from grader import Case, Figure, array, curves, parts, scatter

from .exercises import ASSOCIATION, LONG_RUN, UNTRAINED, layer, rows, solvelin, train_adaline

POINTS = rows([1, 1, 2, 2, -1, -2, -1, -2], [1, 2, -1, 0, 2, 1, -1, -2])
CLASSES = rows([-1, -1, -1, -1, 1, 1, 1, 1], [-1, -1, 1, 1, -1, -1, 1, 1])


@solvelin.picture("Four classes, and where your outputs change sign", Case(POINTS, CLASSES))
def boundaries(answer: object) -> Figure:
    pairs = zip(CLASSES.T[::2], POINTS.T.reshape(4, 2, 2), strict=True)
    dots = {f"t = ({t[0]:g}, {t[1]:g})": points for t, points in pairs}
    return scatter(dots, lines=np.column_stack(layer(answer, POINTS, CLASSES)), x="p₁", y="p₂")


@train_adaline.picture(
    "Your learning curves for the association",
    LONG_RUN,
    Case(*ASSOCIATION, *UNTRAINED, 0.11, 0.001, 40),
)
def learning_curves(stable: object, unstable: object) -> Figure:
    runs = {"lr = maxlinlr": stable, "lr = 0.11": unstable}
    errors = {
        label: array(parts(answer, "W", "b", "errors")[2], (None,), "errors")
        for label, answer in runs.items()
    }
    return curves(errors, x="Updates", y="Sum of squared errors", log=True)
