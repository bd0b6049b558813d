"""The exercises and public examples of Hebbian learning."""

from math import comb, log, sqrt
from typing import Any

import numpy as np

from grader import Array, Case, Exercise, Tolerance, array


def columns(*patterns: list[float]) -> Array:
    return np.array(patterns, dtype=float).T.copy()


def vector(*entries: float) -> Array:
    return np.array(entries, dtype=float)


def image(scan: str) -> Array:
    """A vector from an image's columns, where # is ink."""
    return vector(*(1 if pixel == "#" else -1 for pixel in scan.replace(" ", "")))


ZERO = image(".####. #....# #....# #....# .####.")
ONE = image("...... #..... ###### ...... ......")
TWO = image("#..... #..### #..#.# .##..# .....#")
DIGITS = np.column_stack([ZERO, ONE, TWO])

# An association is P and T.
ORTHONORMAL = columns([0.5, -0.5, 0.5, -0.5], [0.5, 0.5, -0.5, -0.5]), columns([1, -1], [1, 1])
FRUIT = columns([1, -1, -1], [1, 1, -1]), columns([-1], [1])
OVERLAPPING = columns([1, 2, 0], [0.5, -1, 3]), columns([1, 0, -2, 1], [2, 1, 0.5, -1])

ORTHOGONAL = columns([1, 1, -1, 1, -1, -1], [-1, 1, 1, 1, 1, -1])
ORTHOGONAL_MEMORY = columns(
    [2, 0, -2, 0, -2, 0],
    [0, 2, 0, 2, 0, -2],
    [-2, 0, 2, 0, 2, 0],
    [0, 2, 0, 2, 0, -2],
    [-2, 0, 2, 0, 2, 0],
    [0, -2, 0, -2, 0, 2],
)

MANY_SEEDS = 40
"""So many, or more, only ever flip 3 of 6 pixels.
A fair choice then looks unfair less than once in 10¹⁰."""


def once_per_seed(module: Any, p: Array, flips: int, seeds: list[int]) -> list[Any]:
    return [module.add_noise(p.copy(), flips, seed) for seed in seeds]


def noisy_images(answer: object, p: Array, seeds: list[int]) -> Array:
    """The results of `once_per_seed`, one per row."""
    results = answer if isinstance(answer, list) and len(answer) == len(seeds) else [None]
    return np.array([array(result, p.shape) for result in results])


def is_noise(answer: object, p: Array, flips: int, seeds: list[int]) -> str | None:
    results = noisy_images(answer, p, seeds)
    flipped = results == -p
    if not (flipped | (results == p)).all():
        return "Each pixel should be kept or negated, so it stays +1 or -1."
    choices: dict[int, bytes] = {}
    for seed, chosen in zip(seeds, flipped, strict=True):
        if chosen.sum() != flips:
            return f"With seed {seed}, the number of pixels negated is {chosen.sum()}, not {flips}."
        if choices.setdefault(seed, chosen.tobytes()) != chosen.tobytes():
            return f"Two calls with seed {seed} gave different results."
    different = len(set(choices.values()))
    # Seeds may agree by chance. Object only where that is too unlikely ever to be seen.
    if different == 1 and comb(len(p), flips) ** (len(choices) - 1) > 10**10:
        return "Every seed gave the same result."
    if len(choices) >= MANY_SEEDS:
        if (stuck := (flipped == flipped[0]).all(axis=0)).any():
            return f"Pixel {stuck.argmax()} came out the same for all {len(choices)} seeds."
        if different <= len(p):
            return f"{len(choices)} seeds gave only {different} different results."
        times = flipped[np.unique(seeds, return_index=True)[1]].sum(axis=0)
        fair = len(choices) * flips / len(p)
        # By Hoeffding's inequality, a fair choice strays this far less than once in 10¹¹.
        allowed = sqrt(len(choices) * log(2 * len(p) * 10**11) / 2)
        for pixel, count in enumerate(times):
            if abs(count - fair) > allowed:
                return (
                    f"Pixel {pixel} was negated for {count} of {len(choices)} seeds. "
                    f"A fair choice would negate it for about {fair:.0f}."
                )
    return None


hebb_update = Exercise(
    "hebb_update",
    points=2,
    examples=[
        Case(columns([1], [0]), vector(1, 1), vector(1), 1.0, 0.0, label="no decay"),
        Case(columns([1, 0], [2, -1], [0, 4]), vector(1, -1, 2), vector(3, 1), 0.5, 0.1),
        Case(np.eye(2), vector(1, 2), vector(-1, 3), 2.0, 0.25, label="a square W"),
    ],
)

hebb_weights = Exercise(
    "hebb_weights",
    points=2,
    examples=[
        Case(*ORTHONORMAL, label="orthonormal patterns"),
        Case(*FRUIT, label="the orange and the apple"),
        Case(*OVERLAPPING, label="patterns that overlap"),
        Case(columns([1, 2], [3, -1]), columns([1, 0], [2, 1]), label="square matrices"),
    ],
    builds_on=[hebb_update],
)

pseudoinverse_weights = Exercise(
    "pseudoinverse_weights",
    points=3,
    examples=[
        Case(*FRUIT, label="the orange and the apple"),
        Case(*OVERLAPPING, label="patterns that overlap"),
        Case(columns([1, 2], [3, -1]), columns([1], [2]), label="a square P"),
        Case(columns([1, -1, 1], [2, -2, 2]), columns([1], [1]), label="dependent patterns"),
    ],
    builds_on=[hebb_update, hebb_weights],
    # Methods differ most in the entries that should be 0.
    tolerance=Tolerance(absolute=1e-6),
)

store_patterns = Exercise(
    "store_patterns",
    examples=[
        Case(ORTHOGONAL, label="two orthogonal patterns"),
        Case(OVERLAPPING[0], label="patterns of different lengths"),
        Case(DIGITS, label="the digits"),
    ],
    builds_on=[hebb_update, hebb_weights],
)

recall = Exercise(
    "recall",
    points=2,
    examples=[
        Case(ORTHOGONAL_MEMORY, vector(1, 1, -1, 1, -1, -1), label="a stored pattern"),
        Case(ORTHOGONAL_MEMORY, vector(1, 1, 1, 1, 1, -1), label="one pixel wrong"),
        Case(columns([1, 2, 0], [-1, 1, 1], [0, 1, -2]), vector(1, 1, 1), label="a net input of 0"),
        Case(columns([1, 0], [0, 1], [0.5, -2]), vector(-1, 1, 1), label="fewer outputs"),
    ],
)

occlude = Exercise(
    "occlude",
    points=2,
    examples=[
        Case(image("#.# ###"), 3, 1, label="3 rows and 2 columns"),
        Case(image("#.# ###"), 3, 0, label="nothing hidden"),
        Case(ZERO, 6, 3, label="half of the 0"),
        Case(TWO, 6, 4, label="two thirds of the 2"),
    ],
)

add_noise = Exercise(
    "add_noise",
    points=2,
    examples=[
        Case(ZERO, 7, [0, 1, 2, 0], label="7 pixels of the 0, with seeds 0, 1, 2 and 0 again"),
        Case(image("#.# ###"), 0, [5], label="no pixels"),
        Case(image("#.# ###"), 6, [5], label="every pixel"),
        Case(image("#.# ..#"), 3, list(range(MANY_SEEDS)), label="many seeds"),
    ],
    driver=once_per_seed,
    check=is_noise,
)
