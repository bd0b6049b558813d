"""The digits as they were stored, as the student's code damages them, and as it recalls them."""

from typing import Any

import numpy as np

from grader import Array, Case, Figure, array, images, parts

from .exercises import DIGITS, add_noise, occlude


def damage_and_recall(module: Any, P: Array, damage: str, *settings: int) -> tuple[Any, Any]:
    W = np.array(module.store_patterns(P.copy()), dtype=float)
    damaged = [np.ravel(getattr(module, damage)(p.copy(), *settings)) for p in P.T]
    return damaged, [np.ravel(module.recall(W.copy(), p.astype(float))) for p in damaged]


@add_noise.picture(
    "Your memory, with 7 pixels flipped", Case(DIGITS, "add_noise", 7, 1), driver=damage_and_recall
)
@occlude.picture(
    "Your memory, with two thirds hidden", Case(DIGITS, "occlude", 6, 4), driver=damage_and_recall
)
@occlude.picture(
    "Your memory, with half hidden", Case(DIGITS, "occlude", 6, 3), driver=damage_and_recall
)
def digits(answer: object) -> Figure:
    damaged, recalled = (array(part, (3, 30)) for part in parts(answer, "damaged", "recalled"))
    rows = {"Stored": DIGITS.T, "Damaged": damaged, "Recalled": recalled}
    return images({label: [p.reshape(5, 6).T for p in row] for label, row in rows.items()})
