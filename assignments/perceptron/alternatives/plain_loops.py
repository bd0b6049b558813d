"""Lists and loops, with no numpy, and sums taken from the last term to the first."""


def dot(x, y):
    return sum(a * b for a, b in reversed(list(zip(x, y))))


def columns(M):
    return list(zip(*M))


def limit(n, low):
    try:
        return [limit(item, low) for item in n]
    except TypeError:
        return low if n < 0 else 1


def hardlim(n):
    return limit(n, 0)


def hardlims(n):
    return limit(n, -1)


def mcculloch_pitts(w, threshold, P):
    return [dot(w, p) >= threshold for p in columns(P)]


def perceptron_output(W, b, P):
    return [mcculloch_pitts(w, -bias, P) for w, bias in zip(W, b)]


def design_boundary(u, v, inside):
    if u[0] == v[0]:
        w, b = [1, 0], -u[0]
    else:
        slope = (v[1] - u[1]) / (v[0] - u[0])
        w, b = [slope, -1], u[1] - slope * u[0]
    if dot(w, inside) + b < 0:
        return [-w[0], -w[1]], -b
    return w, b


def fruit_classifier():
    # The apple sits on the boundary, which counts as +1.
    return (0, 1, 0), -1


def classify_fruit(w, b, p):
    return ["orange", "apple"][hardlim(dot(w, p) + b)]


def learnp(P, A, T):
    E = [[t - a for t, a in zip(ts, outputs)] for ts, outputs in zip(T, A)]
    return [[dot(e, row) for row in P] for e in E], [sum(e) for e in E]


def train_perceptron(P, T, W, b, max_epochs):
    # The neurons do not interact, so each can be trained alone.
    rows, biases = [], []
    for targets, w, bias in zip(T, W, b):
        for _ in range(max_epochs):
            for p, t in zip(columns(P), targets):
                e = t - hardlim(dot(w, p) + bias)
                w = [weight + e * x for weight, x in zip(w, p)]
                bias += e
        rows.append(list(w))
        biases.append(bias)
    return rows, biases, perceptron_output(rows, biases, P) == [list(t) for t in T]


def train_perceptron_batch(P, T, W, b, max_epochs):
    A = perceptron_output(W, b, P)
    converged = A == [list(t) for t in T]
    if converged or max_epochs == 0:
        return W, b, converged
    dW, db = learnp(P, A, T)
    W = [[x + dx for x, dx in zip(w, dw)] for w, dw in zip(W, dW)]
    return train_perceptron_batch(P, T, W, [x + dx for x, dx in zip(b, db)], max_epochs - 1)
