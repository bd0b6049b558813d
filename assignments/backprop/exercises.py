"""The exercises of the backprop assignment, with their public examples."""

from typing import Any

import numpy as np

from grader import Array, Case, Exercise


def floats(*values: object) -> Array:
    return np.array(values, dtype=float)


# Each network is (W1, b1, W2, b2).
NET_121 = floats([-0.27], [-0.41]), floats(-0.48, -0.13), floats([0.09, -0.17]), floats(0.48)
NET_432 = (
    floats([0.5, -1, 0, 0.25], [1, 0.5, -0.5, 0], [-0.25, 0, 1, 0.5]),
    floats(0.5, -0.5, 0.25),
    floats([1, -0.5, 0.25], [-1, 0.75, 0.5]),
    floats(0.25, -0.5),
)
NET_221 = floats([3, -2], [-3, 2]), floats(-3, -2), floats([0.5, 1]), floats(0)

TARGET_121 = floats(1 + np.sin(np.pi / 4))
INPUTS = floats([1, 0, -1], [-2, 1, 0.5], [0.5, -1, 2], [2, 0.5, 0])
TARGETS = floats([1, 0, -1], [-1, 0.5, 1])
XOR = floats([0, 0, 1, 1], [0, 1, 0, 1]), floats([0, 1, 1, 0])


def train_then_predict(
    module: Any,
    W1: Array,
    b1: Array,
    W2: Array,
    b2: Array,
    P: Array,
    T: Array,
    alpha: float,
    schedule: list[int],
) -> Any:
    """Make Network(W1, b1, W2, b2), call train(P, T, alpha, epochs) once for each number of epochs
    in the schedule, and return predict(P). Between two calls, predict once and make an unrelated
    Network. Calls after the first get the patterns in reverse order, and half of alpha."""
    network = module.Network(W1, b1, W2, b2)
    for call, epochs in enumerate(schedule):
        if call == 0:
            network.train(P.copy(), T.copy(), alpha, epochs)
        else:
            network.predict(P.copy())
            module.Network(0 * W1, 0 * b1, 0 * W2, 0 * b2)
            network.train(P[:, ::-1].copy(), T[:, ::-1].copy(), alpha / 2, epochs)
    return network.predict(P)


logsig = Exercise(
    "logsig",
    examples=[
        Case(floats(-2, 0, 0.5, 12)),
        Case(floats([1, -1, 0.25], [-12, 3, -0.5])),
        Case(-0.75, label="a single number"),
    ],
)

logsig_derivative = Exercise(
    "logsig_derivative",
    examples=[
        Case(floats(0.1, 0.5, 0.75)),
        Case(floats([0.2, 0.9, 0.5], [0, 1, 0.4])),
        Case(0.25, label="a single number"),
    ],
)

forward = Exercise(
    "forward",
    returns=("a1", "a2"),
    points=2,
    builds_on=[logsig],
    examples=[
        Case(*NET_121, floats(1), label="the 1-2-1 network"),
        Case(*NET_432, INPUTS[:, 0], label="a 4-3-2 network"),
    ],
)

sensitivities = Exercise(
    "sensitivities",
    returns=("s1", "s2"),
    points=3,
    builds_on=[logsig, logsig_derivative],
    examples=[
        Case(NET_121[2], floats(0.321, 0.368), floats(0.446), floats(1.707), label="one output"),
        Case(NET_432[2], floats(0.5, 0.25, 0.8), floats(0.825, -0.4125), floats(1, -1)),
    ],
)

backprop_step = Exercise(
    "backprop_step",
    returns=("W1", "b1", "W2", "b2"),
    points=4,
    builds_on=[logsig, logsig_derivative, forward, sensitivities],
    examples=[
        Case(*NET_121, floats(1), TARGET_121, 0.1, label="the 1-2-1 network"),
        Case(*NET_432, INPUTS[:, 1], TARGETS[:, 1], 0.2, label="a 4-3-2 network"),
    ],
)

network = Exercise(
    "Network",
    points=4,
    builds_on=[logsig, logsig_derivative, forward, sensitivities, backprop_step],
    driver=train_then_predict,
    examples=[
        Case(*NET_432, INPUTS, TARGETS, 0.1, [], label="no training"),
        Case(*NET_432, INPUTS, TARGETS, 0.1, [1, 1], label="a second call, backwards at half rate"),
        Case(*NET_221, *XOR, 0.25, [20], label="XOR"),
    ],
)
