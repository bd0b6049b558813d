# A made-up submission: the module that the main file imports.
import numpy as np


def hardlim(n):
    return np.where(n >= 0, 1, 0)


def hardlims(n):
    return np.where(n < 0, -1, 1)
