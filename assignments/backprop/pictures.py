"""Pictures for the feedback page, drawn from the student's own answers."""

from typing import Any

import numpy as np

from grader import Array, Case, Figure, array, curves, images, scatter

from .exercises import NET_221, XOR, logsig, network

NET_INPUTS = np.linspace(-6, 6, 25)
EPOCHS = 20
SIDE = 7
SQUARE = np.reshape(np.meshgrid(np.linspace(0, 1, SIDE), np.linspace(1, 0, SIDE)), (2, -1))


def watch_training(
    module: Any, start: tuple[Array, ...], P: Array, T: Array, probe: Array, schedule: list[int]
) -> Any:
    """Predict `probe` at the start, and after each call of train."""
    learner = module.Network(*start)
    outputs = [np.array(learner.predict(probe.copy()))]
    for epochs in schedule:
        learner.train(P.copy(), T.copy(), 0.25, epochs)
        outputs.append(np.array(learner.predict(probe.copy())))
    return [output.ravel() for output in outputs]


@logsig.picture("Your log-sigmoid", Case(NET_INPUTS))
def sigmoid(a: object) -> Figure:
    points = np.column_stack([NET_INPUTS, array(a, NET_INPUTS.shape)])
    return scatter({}, paths={"logsig": points}, x="n", y="a")


@network.picture("Learning XOR", Case(NET_221, *XOR, XOR[0], [1] * EPOCHS), driver=watch_training)
def learning_curve(outputs: object) -> Figure:
    errors = ((XOR[1] - array(outputs, (EPOCHS + 1, 4))) ** 2).sum(axis=1)
    return curves({"your network": errors}, x="epoch", y="squared error", log=True)


@network.picture(
    "Your network's output over the unit square",
    Case(NET_221, *XOR, SQUARE, [EPOCHS]),
    driver=watch_training,
)
def output_over_square(outputs: object) -> Figure:
    squares = array(outputs, (2, SIDE * SIDE)).reshape(2, SIDE, SIDE)
    return images({"before and after learning XOR": 2 * squares - 1})
