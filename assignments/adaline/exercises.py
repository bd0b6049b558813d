"""ADALINE's exercises and public examples."""

import numpy as np

from grader import Array, Case, Exercise, array, parts


def rows(*entries: list[float]) -> Array:
    return np.array(entries, dtype=float)


# A task is P and T.
FRUIT = rows([1, 1], [-1, 1], [-1, -1]), rows([-1, 1])
AND = rows([0, 0, 1, 1], [0, 1, 0, 1]), rows([0, 0, 0, 1])
ASSOCIATION = (
    rows([1, 1.5, 1.2, -0.3], [-1, 2, 3, -0.5], [2, 1, -1.6, 0.9]),
    rows([0.5, 3, -2.2, 1.4], [1.1, -1.2, 1.7, -0.4], [3, 0.2, -1.8, -0.4], [-1, 0.1, -1, 0.6]),
)
TWO_NEURONS = rows([1, -1, 2], [0.5, 2, 1]), rows([1, -1, 2], [-2, 0.5, 1])

UNTRAINED = np.zeros((4, 3)), np.zeros(4)
LONG_RUN = Case(*ASSOCIATION, *UNTRAINED, 0.05125786, 0.001, 270, label="263 updates to the goal")


def layer(answer: object, P: Array, T: Array) -> tuple[Array, Array]:
    W, b = parts(answer, "W", "b")
    return array(W, (len(T), len(P)), "W"), array(b, (len(T),), "b")


@np.errstate(all="ignore")
def is_flat(E: Array, P: Array, T: Array) -> bool:
    """Whether the errors E give no slope along any row of P."""
    # The allowance comes from the question alone, so huge weights cannot widen it.
    return bool((abs(E @ P.T) <= 1e-6 * (1 + (abs(T) @ abs(P).T).max())).all())


@np.errstate(all="ignore")
def has_least_error(answer: object, P: Array, T: Array) -> str | None:
    W, b = layer(answer, P, T)
    E = T - np.array([W @ p + b for p in P.T]).T
    for name, inputs in ("b", np.ones_like(P[:1])), ("W", P):
        if not is_flat(E, inputs, T):
            return f"The squared error is {np.vdot(E, E):.6g}, and another {name} would lower it."
    return None


adaline_output = Exercise(
    "adaline_output",
    examples=[
        Case(rows([0.5, 1, 0]), np.array([0.25]), FRUIT[0], label="one neuron"),
        Case(rows([1, 2], [0, -1]), np.array([1.0, -3]), TWO_NEURONS[0], label="two neurons"),
        Case(np.eye(2), np.array([10.0, 20]), rows([1, 2], [3, 4]), label="and two patterns"),
    ],
)

sum_squared_error = Exercise(
    "sum_squared_error",
    examples=[
        Case(rows([1, -1, 1]), rows([0.5, 1, 1]), label="one neuron"),
        Case(*TWO_NEURONS, label="two neurons"),
    ],
)

learnwh = Exercise(
    "learnwh",
    returns=("dW", "db"),
    points=2,
    examples=[
        Case(FRUIT[0], rows([-1, 0.5]), 0.2, label="one neuron"),
        Case(*TWO_NEURONS, 0.1, label="two neurons"),
    ],
)

maxlinlr = Exercise(
    "maxlinlr",
    points=2,
    examples=[
        Case(FRUIT[0], False, label="the fruit, with no bias"),
        Case(FRUIT[0], True, label="the fruit, with a bias"),
        Case(ASSOCIATION[0], True, label="the association"),
    ],
)

solvelin = Exercise(
    "solvelin",
    returns=("W", "b"),
    points=2,
    examples=[
        Case(rows([1, 2, 3]), rows([2, 4.1, 5.9]), label="a line through three points"),
        Case(*AND, label="AND, where some error remains"),
        Case(*ASSOCIATION, label="the association"),
        Case(*FRUIT, label="the fruit, where many answers are right"),
    ],
    builds_on=[adaline_output, sum_squared_error, learnwh, maxlinlr],
    check=has_least_error,
)

train_adaline = Exercise(
    "train_adaline",
    returns=("W", "b", "errors"),
    points=4,
    examples=[
        Case(*FRUIT, np.zeros((1, 3)), np.zeros(1), 0.125, 0.1, 20, label="the fruit"),
        Case(*TWO_NEURONS, np.eye(2), np.array([1.0, -1]), 0.1, 0.01, 2, label="two updates"),
        Case(
            *AND, np.zeros((1, 2)), np.zeros(1), 0.125, 1.0, 5, label="an error equal to the goal"
        ),
        Case(*AND, np.zeros((1, 2)), np.zeros(1), 0.125, 2.0, 5, label="good enough at the start"),
        LONG_RUN,
        Case(*AND, np.ones((1, 2)), np.ones(1), 0.1, 0.1, 4, label="a goal that is out of reach"),
    ],
    builds_on=[adaline_output, sum_squared_error, learnwh],
)

train_lms = Exercise(
    "train_lms",
    points=3,
    examples=[
        Case(*FRUIT, np.zeros((1, 3)), 0.2, 1, label="one pass over the fruit"),
        Case(*FRUIT, np.zeros((1, 3)), 0.2, 30, label="the fruit, learned"),
        Case(*TWO_NEURONS, np.eye(2), 0.05, 2, label="two neurons"),
    ],
    builds_on=train_adaline.builds_on,
)
