"""A right answer in plain Python, with lists and no numpy."""


def entrywise(function, n):
    if isinstance(n, (int, float)):
        return function(n)
    return [entrywise(function, item) for item in n]


def poslin(n):
    return entrywise(lambda x: x if x > 0 else 0, n)


def satlins(n):
    return entrywise(lambda x: max(-1, min(1, x)), n)


def dot(u, v):
    total = 0
    for i in reversed(range(len(u))):
        total += u[i] * v[i]
    return total


def hamming_feedforward(P, p):
    return [len(p) + dot(prototype, p) for prototype in zip(*P)]


def inhibition_weights(S):
    return [[1 if i == j else -0.01 for j in range(S)] for i in range(S)]


def hamming_recurrent(W, a, max_steps):
    epsilon = -W[0][1]
    states = [list(a)]
    while len(states) <= max_steps:
        old = states[-1]
        states.append([poslin((1 + epsilon) * x - epsilon * sum(old)) for x in old])
        if states[-1] == old:
            break
    return states


def hopfield_run(W, b, p, max_steps):
    states = [list(p)]
    while len(states) <= max_steps:
        old = states[-1]
        states.append([satlins(bias + dot(row, old)) for row, bias in zip(W, b)])
        if max(abs(x - y) for x, y in zip(states[-1], old)) < 0.0009:
            break
    return states


def fruit_hopfield():
    return [[0, 0, 0], [0, 2, 0], [0, 0, 0]], [1, 0, -1]


def hopfield_weights(P):
    return [[0 if i == j else dot(P[i], P[j]) for j in range(len(P))] for i in range(len(P))]


def hopfield_energy(W, b, a):
    pairs = sum(W[i][j] * a[i] * a[j] for i in range(len(a)) for j in range(i))
    return -pairs - dot(b, a)


def hopfield_recall(W, b, p, max_sweeps):
    a = [int(x) for x in p]
    for _ in range(max_sweeps):
        changed = False
        for i in range(len(a)):
            new = -1 if dot(W[i], a) < -b[i] else 1
            changed = changed or new != a[i]
            a[i] = new
        if not changed:
            break
    return a
