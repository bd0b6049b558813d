"""The exercises of the recurrent assignment, with their public examples."""

import numpy as np

from grader import Array, Case, Exercise, array, parts


def floats(*values: object) -> Array:
    return np.array(values, dtype=float)


ORANGE, APPLE = floats(1, -1, -1), floats(1, 1, -1)
FRUIT = np.column_stack([ORANGE, APPLE])
TWO_RIVALS = floats([1, -0.5], [-0.5, 1])
THREE_RIVALS = floats([1, -0.25, -0.25], [-0.25, 1, -0.25], [-0.25, -0.25, 1])
RING = floats([0, 1, 0, -2], [1, 0, 2, 0], [0, 2, 0, 3], [-2, 0, 3, 0])
NET_INPUTS = [
    Case(floats(-2, -0.5, 0, 0.5, 2)),
    Case(floats([1.5, -3, 0.25], [-1, 1, -0.75])),
    Case(-1.5, label="a single number"),
]


def inhibits_within_range(answer: object, S: int) -> str | None:
    W = array(answer, (S, S))
    others = W[~np.eye(S, dtype=bool)]
    if not np.allclose(W.diagonal(), 1, rtol=0, atol=1e-9):
        return "Every entry on the diagonal should be 1."
    if not np.allclose(others, others[0], rtol=1e-6, atol=1e-12):
        return "The entries off the diagonal should all be equal."
    epsilon = 0 - others[0]
    if not 0 < epsilon < 1 / (S - 1):
        return f"With {S} neurons, epsilon = {epsilon:.6g} is out of range."
    return None


def settles_on_the_right_fruit(answer: object) -> str | None:
    W, b = parts(answer, "W", "b")
    W, b = array(W, (3, 3), "W"), array(b, (3,), "b")
    starts = floats(*[(s, t, w) for s in (1, -1) for t in (-1, 1, -0.5, 0.5) for w in (-1, 1)])
    states = [starts]
    with np.errstate(all="ignore"):
        for _ in range(51):
            states.append((states[-1] @ W.T + b).clip(-1, 1))
    # A network that swings between the two fruit is right on every other step.
    for step in 50, 51:
        for start, end in zip(starts, states[step], strict=True):
            name, fruit = ("apple", APPLE) if start[1] > 0 else ("orange", ORANGE)
            if not abs(end - fruit).max() <= 1e-6:
                return (
                    f"From {start.tolist()} it should come to rest at the {name}, "
                    f"but after {step} steps it is at {end.round(7).tolist()}."
                )
    return None


poslin = Exercise("poslin", examples=NET_INPUTS)

satlins = Exercise("satlins", examples=NET_INPUTS, builds_on=[poslin])

hamming_feedforward = Exercise(
    "hamming_feedforward",
    points=2,
    examples=[
        Case(FRUIT, floats(-1, -1, -1), label="an elliptical orange"),
        Case(FRUIT, APPLE, label="the apple"),
        Case(FRUIT, floats(1, 0, -1), label="a fruit whose texture was not measured"),
    ],
)

inhibition_weights = Exercise(
    "inhibition_weights", examples=[Case(2), Case(4), Case(12)], check=inhibits_within_range
)

hamming_recurrent = Exercise(
    "hamming_recurrent",
    points=3,
    builds_on=[poslin, inhibition_weights],
    examples=[
        Case(TWO_RIVALS, floats(4, 2), 5, label="the elliptical orange's scores"),
        Case(THREE_RIVALS, floats(6, 2, 8), 10, label="three neurons"),
        Case(TWO_RIVALS, floats(5, 5), 3, label="a tie"),
    ],
)

hopfield_run = Exercise(
    "hopfield_run",
    points=3,
    builds_on=[poslin, satlins],
    examples=[
        Case(floats([0.5, 0], [0, 1.5]), floats(1, 0), floats(-1, -0.5), 8, label="two neurons"),
        Case(floats([1, 0.5], [-1, 1]), floats(0, 0.25), floats(1, -1), 2, label="cut short"),
        Case(floats([0, -1], [-1, 0]), floats(0, 0), floats(1, 1), 4, label="a run that swings"),
    ],
)

fruit_hopfield = Exercise(
    "fruit_hopfield",
    returns=("W", "b"),
    points=2,
    examples=[Case()],
    check=settles_on_the_right_fruit,
)

hopfield_weights = Exercise(
    "hopfield_weights",
    points=2,
    examples=[
        Case(FRUIT, label="the fruit"),
        Case(floats([1, 1, -1], [-1, 1, 1], [1, 1, -1], [-1, -1, -1]), label="three patterns"),
    ],
)

hopfield_energy = Exercise(
    "hopfield_energy",
    examples=[
        Case(RING, floats(0, 0, 0, 0), floats(1, 1, 1, 1), label="no bias"),
        Case(RING, floats(0.5, -1, 0, 2), floats(1, -1, -1, 1)),
    ],
)

hopfield_recall = Exercise(
    "hopfield_recall",
    points=3,
    builds_on=[hopfield_energy],
    examples=[
        Case(floats([0, -1], [-1, 0]), floats(0, 0), floats(1, 1), 5, label="two neurons"),
        Case(RING, floats(0.5, -1.5, 0.5, 0.5), floats(-1, 1, 1, -1), 10, label="several sweeps"),
        Case(RING, floats(0.5, -1.5, 0.5, 0.5), floats(-1, 1, 1, -1), 1, label="one sweep"),
        Case(RING, floats(-1, 1, 1, 0), floats(-1, -1, -1, -1), 10, label="net inputs of 0"),
    ],
)
