import pytest
from support import REFERENCE, write

MATRICES = {
    "course.toml": "seed = 1",
    "assignments/m/statement.md": "# M",
    "reference/m.py": "def f(A, B):\n    return A @ B, A.sum(axis=1)",
    "assignments/m/exercises.py": """
        import numpy as np
        from grader import Case, Exercise
        f = Exercise("f", points=2, examples=[Case(np.arange(6.0).reshape(2, 3), np.eye(3))])
    """,
    "assignments/m/hidden.py": """
        from grader import Case
        from .exercises import f

        @f.hidden()
        def wide(rng):
            return Case(rng.normal(size=(2, 3)), rng.normal(size=(3, 4)))

        @f.hidden()
        def tall(rng):
            "Tall matrices."
            return Case(rng.normal(size=(rng.integers(4, 9), 2)), rng.normal(size=(2, 2)))
    """,
}


@pytest.fixture(scope="module")
def matrices(grading, tmp_path_factory):
    grade = grading(write(tmp_path_factory.mktemp("course"), MATRICES), "m")
    return lambda body, head="A, B": grade(f"def f({head}):\n    {body}")["f"]


@pytest.mark.parametrize(
    ("body", "mistake", "words"),
    [
        ("return (A @ B).T, A.sum(1)", "transposed", "result[0] is transposed"),
        ("return -A @ B, -A.sum(1)", "negated", "wrong sign"),
        ("return A @ B, A.sum(1) / 2", "constant_factor", "result[1] is always 0.5 times"),
        ("return A.sum(1), A @ B", "wrong_order", "wrong order"),
        ("print(A @ B, A.sum(1))", "printed", "prints"),
    ],
)
def test_mistakes_that_need_no_authoring(matrices, body, mistake, words):
    result = matrices(body)
    assert (result.mistake, result.points) == (mistake, 0)
    assert words in result.hint


def test_a_mistake_is_named_only_if_it_fits_throughout(matrices):
    assert matrices("return A @ B, A.mean(1)").mistake == ""
    assert matrices("return A @ B * (-1 if len(A) < 3 else 1), A.sum(1)").mistake == ""


def test_swapped_parameters_are_pointed_out(matrices):
    assert "another order" in matrices("return A @ B, A.sum(1)", "B, A").reason


def test_a_near_miss_earns_its_other_groups_and_sees_the_smallest_unscored_case(matrices):
    result = matrices("return A @ B, A.sum(1)[:3]")
    assert result.points == 1
    assert "Tall matrices" in result.reason
    assert result.evidence.inputs[0].shape == "(4, 2)"


def test_failing_an_example_is_never_full_marks(matrices):
    assert matrices("return A @ B, A.sum(1) + (A[0, 0] == 0)").points == 1


def test_changing_an_argument_spoils_no_other_case(matrices):
    result = matrices("out = A @ B, A.sum(1); A *= 0; return out")
    assert result.points == 2
    assert "in place" in result.message


@pytest.mark.parametrize(
    "hardlim",
    [
        "return np.heaviside(n, 0)",
        "return np.vectorize(lambda x: 0 if x <= 0 else 1)(n).tolist()",
        "return np.asarray(n) > 0",
    ],
)
def test_a_known_mistake_is_recognised_however_it_is_written(perceptron, hardlim):
    result = perceptron(f"{REFERENCE}\ndef hardlim(n):\n    {hardlim}")["hardlim"]
    assert result.mistake == "strict_threshold"


def test_students_whose_wrong_answers_agree_share_a_fingerprint(matrices):
    bodies = ["A @ B + 1, A.sum(1)", "(1 + A.dot(B)).tolist(), sum(A.T)", "A @ B + 2, A.sum(1)"]
    one, same, other = (matrices(f"return {body}").internals.fingerprint for body in bodies)
    assert one == same != other


def test_pictures_are_drawn_from_the_students_own_answers(perceptron):
    flipped = REFERENCE.replace("return w, -w @ u", "return w, w @ u")
    right, wrong = (perceptron(code)["design_boundary"].pictures for code in (REFERENCE, flipped))
    assert right[0].plot.lines[0][2] == -wrong[0].plot.lines[0][2] != 0


def test_extreme_numbers_print_no_warning(matrices, recwarn):
    assert matrices("return A @ B * (1e-308 if A[0, 0] == 0 else 1e308), A.sum(1)").points == 0
    assert not recwarn


def test_a_definition_that_was_replaced_is_not_the_one_explained(sums):
    cells = [
        "def double(x):\n    return x",
        "assert double(1) == 2",
        "def double(x):\n    return y",
    ]
    assert "NameError" in sums(cells)["double"].reason
