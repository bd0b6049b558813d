"""The perceptron's pictures: each shows the student's boundary among the points."""

import numpy as np

from grader import Case, Figure, array, parts, scatter

from .exercises import (
    FOUR_CLASSES,
    design_boundary,
    neuron,
    train_perceptron,
    train_perceptron_batch,
)

LINE = design_boundary.examples[0]


@design_boundary.picture("Your boundary, shaded where the neuron fires", LINE)
def boundary(answer: object) -> Figure:
    w, b = neuron(answer, 2)
    u, v, inside = LINE.args
    return scatter({"u and v": [u, v], "inside": [inside]}, lines=[[*w, b]], x="p₁", y="p₂")


@train_perceptron.picture("Four classes, learned pattern by pattern", Case(*FOUR_CLASSES, 5))
@train_perceptron_batch.picture("Four classes, learned in batches", Case(*FOUR_CLASSES, 5))
def four_classes(answer: object) -> Figure:
    W, b, _ = parts(answer, "W", "b", "converged")
    P, T = FOUR_CLASSES[:2]
    dots = {f"t = ({t[0]:g}, {t[1]:g})": P.T[(t == T.T).all(axis=1)] for t in T.T}
    lines = np.c_[array(W, (2, 2), "W"), array(b, (2,), "b")]
    return scatter(dots, lines=lines, x="p₁", y="p₂")
