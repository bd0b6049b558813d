"""As in MATLAB: np.matrix, column vectors, and the global random generator."""

import numpy as np


def hebb_update(W, p, a, rate, decay):
    return W + rate * np.matrix(a).T * np.matrix(p) - decay * W


def hebb_weights(P, T):
    return np.matrix(T) * np.matrix(P).T


def pseudoinverse_weights(P, T):
    P = np.matrix(P)
    return T * np.linalg.pinv(P.T * P) * P.T


def store_patterns(P):
    return hebb_weights(P, P)


def recall(W, p):
    return 2 * np.heaviside(W * np.matrix(p).T, 1) - 1


def occlude(p, rows, hidden_rows):
    image = p.reshape((rows, -1), order="F")
    image[rows - hidden_rows :, :] = -1
    return image.reshape((-1, 1), order="F")


def add_noise(p, flips, seed):
    np.random.seed(seed)
    signs = np.r_[-np.ones(flips), np.ones(p.size - flips)]
    np.random.shuffle(signs)
    return np.matrix(p * signs).T
