"""Tasks of three real courses with their students' attempts, and an assignment made of each.

- Singapore: published by Hu, Ahmed, Mechtaev, Leong and Roychoudhury with "Re-factoring based
  Program Repair applied to Programming Assignments" (ASE 2019), at
  https://github.com/githubhuyang/refactory.
- Dublin, collected by Azcona and Smeaton, and New Caledonia, collected by Cleuziou and Flouvat. The
  teachers' solutions are at https://github.com/GCleuziou/code2aes2vec. The wrong attempts, with
  their tests, are at https://github.com/KoutchemeCharles/aied2023.

Each generator keeps to what its task's statement and tests show.
"""

import ast
import csv
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from zipfile import Path as ZipPath

_BIRTHDAYS = """
    months, days = ["January", "May", "June", "July"], ["1", "2", "14", "17", "18"]
    dates = [(month, day) for month in months for day in days]
    chosen = tuple(dates[at] for at in rng.permutation(len(dates))[: rng.integers(1, 8)])
    return Case(rng.choice({}), chosen)
"""
_SINGAPORE = {
    "search": """
    values = sorted(set(rng.integers(-9, 12, rng.integers(0, 7)).tolist()))
    return Case(rng.integers(-11, 14), values if rng.random() < 0.5 else tuple(values))
""",
    "unique_day": _BIRTHDAYS.format("days"),
    "unique_month": _BIRTHDAYS.format("months"),
    "contains_unique_day": _BIRTHDAYS.format("months"),
    "remove_extras": " return Case(rng.integers(0, 6, rng.integers(0, 9)).tolist())",
    "sort_age": """
    ages = rng.permutation(range(15, 60))[: rng.integers(0, 7)].tolist()
    return Case([(str(rng.choice(["M", "F"])), age) for age in ages])
""",
    "top_k": """
    values = rng.integers(1, 12, rng.integers(1, 9)).tolist()
    return Case(values, rng.integers(0, len(values) + 1))
""",
}
_SORTING = ("sorted", "list.sort")
_LABELS = ("correct", "wrong")

_LIST = "rng.integers(-9, 12, rng.integers(0, 7)).tolist()"
_WORD = "''.join(rng.choice(list('abcdef'), rng.integers(0, 7)))"
_LETTER = "str(rng.choice(list('abcdef')))"
_DICT = f"dict(zip('123456', {_WORD}))"
# Each task has the name of its teacher's solution, and the arguments of a drawn case. Dublin's
# others are left out: New Caledonia has them too, or their solution or tests do not stand alone.
_DUBLIN = {
    "append2list": ("mutable_062.py_ca117_append2list", f"{_LIST}, {_LIST}"),
    "count_letters": ("count_102.py_ca117_count_letters", _WORD),
    "factorial": ("factorial_102.py_ca117_factorial", "rng.integers(-1, 12)"),
    "fibonacci_iter": ("iterative07.py_ca278_fibonacci", "rng.integers(1, 30)"),
    "fibonacci_recur": ("recursive07.py_ca278_fibonacci", "rng.integers(0, 10)"),
    "index_iter": ("iterative07.py_ca278_index", f"{_WORD}, {_LETTER}"),
    "index_recur": ("recursive07.py_ca278_index", f"{_WORD}, {_LETTER}, 0"),
    "intersection": ("sets.py_ca277_intersection", f"{_LIST}, {_LIST}"),
    "merge_lists": ("funcs04.py_ca278_merge_lists", f"{_LIST}, {_LIST}"),
    "reverse_recur": ("reverse_102.py_ca117_reverse_list", _LIST),
    "search_iter": ("iterative07.py_ca278_search", f"{_WORD}, {_LETTER}"),
    "search_recur": ("recursive07.py_ca278_search", f"{_WORD}, {_LETTER}"),
    "selection_sort": ("func_selection_sort.py_ca116_selection_sort", _LIST),
    "sumup": ("sumup_102.py_ca117_sumup", "rng.integers(0, 20)"),
    "swap_keys_values": ("swap_v1_042.py_ca117_swap_keys_values", _DICT),
    "swap_unique_keys_values": ("swap_v2_042.py_ca117_swap_unique_keys_values", _DICT),
    "union": ("sets.py_ca277_union", f"{_LIST}, {_LIST}"),
}
# Few random sequences are sorted or symmetrical, so half of these are made so.
_FALLING = f"sorted({_LIST})[::-1] + rng.integers(-12, 9, rng.integers(2)).tolist()"
_MIRRORED = "(half := {0}) + {0}[: rng.choice([0, 0, 1, 1, 2, 3])] + half[::-1]"
_NEW_CALEDONIA = {
    "decreasing_list": ("listeDecroissante", f"{_FALLING} if rng.random() < 0.7 else {_LIST}"),
    "is_palindrome": ("motPalindrome", f"{_MIRRORED.format(_WORD)} + {_WORD}[: rng.integers(2)]"),
    "maximum": ("maximum", _LIST),
    "mean": ("moyenne", _LIST),
    "minimum": ("minimum", _LIST),
    "sum": ("somme", _LIST),
    "sum_even_numbers": ("sommeNbPairs", _LIST),
    "sum_n_first_even": ("sommeNPremiersEntiersPairs", "rng.integers(-5, 30)"),
    "symetrical_list": ("listeSymetrique", _MIRRORED.format(_LIST)),
}


class RealTask(NamedTuple):
    name: str
    statement: str
    reference: str
    calls: list[ast.Call]
    """The course's tests."""
    attempts: dict[str, bytes]
    """Each file's name starts with its label, `correct` or `wrong`."""
    generators: Mapping[str, str]
    """The body of a generator of cases, by the function's name."""
    bans: tuple[str, ...] = ()
    preamble: str = ""
    """The course ran this code before each attempt."""

    def write_assignment(self, course: Path) -> None:
        """Write one exercise for each function that the tests call, with those calls as a group."""
        cases = defaultdict(list)
        for call in self.calls:
            cases[ast.unparse(call.func)].append(f"Case({', '.join(map(ast.unparse, call.args))})")
        public = f"from grader import Case, Exercise\n{self.preamble}"
        hidden = f"from grader import Case\nfrom . import exercises\n{self.preamble}"
        for name, calls in cases.items():
            public += f"{name} = Exercise({name!r}, examples=[{calls[0]}], banned={self.bans})\n"
            hidden += (
                f"@exercises.{name}.hidden(count=1)\n"
                f"def tests_of_{name}(rng):\n"
                f"    return [{', '.join(calls)}]\n"
            )
            if body := self.generators.get(name):
                hidden += f"@exercises.{name}.hidden(count=4)\ndef drawn_for_{name}(rng):{body}\n"
        files = {
            "course.toml": 'seed = "faulty lines"\n',
            f"reference/{self.name}.py": self.preamble + self.reference,
            f"assignments/{self.name}/statement.md": f"# {self.statement}",
            f"assignments/{self.name}/exercises.py": public,
            f"assignments/{self.name}/hidden.py": hidden,
        }
        for name, text in files.items():
            (course / name).parent.mkdir(parents=True, exist_ok=True)
            (course / name).write_text(text, "utf-8")


def singapore(refactory: Path) -> Iterator[RealTask]:
    for number in range(1, 6):
        question = ZipPath(refactory / "data.zip", f"data/question_{number}/")
        shared = question / "code/global.py"
        preamble = f"{shared.read_text('utf-8')}\n" if shared.exists() else ""
        tests = sorted((question / "ans").iterdir(), key=lambda file: file.name)
        files = (file for label in _LABELS for file in (question / "code" / label).iterdir())
        yield RealTask(
            question.name,
            (question / "description.txt").read_text("utf-8"),
            (question / "code/reference/reference.py").read_text("utf-8"),
            _calls(one.read_text("utf-8") for one in tests if one.name.startswith("input")),
            {file.name: preamble.encode() + file.read_bytes() for file in files},
            _SINGAPORE,
            _SORTING if number > 3 else (),
            preamble,
        )


def dublin(aied2023: Path, code2aes2vec: Path) -> Iterator[RealTask]:
    solutions = _solutions(code2aes2vec / "Datasets/Dublin_exercises.json", "exo_name")
    return _tasks(aied2023 / "data/refactory/dublin_evaluation_results.csv", _DUBLIN, solutions)


def new_caledonia(aied2023: Path, code2aes2vec: Path) -> Iterator[RealTask]:
    solutions = _solutions(code2aes2vec / "Datasets/NewCaledonia_exercises.json", "funcname")
    table = aied2023 / "data/refactory/newcaledonia_evaluation_dataset.csv"
    return _tasks(table, _NEW_CALEDONIA, solutions)


def _solutions(file: Path, key: str) -> dict[str, str]:
    return {one[key]: one["solution"] for one in json.loads(file.read_text("utf-8"))}


def _tasks(
    table: Path, tasks: Mapping[str, tuple[str, str]], solutions: Mapping[str, str]
) -> Iterator[RealTask]:
    with table.open(encoding="utf-8", newline="") as file:
        wrong = [row for row in csv.DictReader(file) if row["correct"] == "False"]
    for name, (solution, arguments) in tasks.items():
        rows = [row for row in wrong if row["assignment_id"] == name]
        function, tests = rows[0]["func_name"], ast.parse(rows[0]["test"])
        (reference,) = (
            ast.unparse(one)
            for one in ast.parse(solutions[solution]).body
            if getattr(one, "name", "") == function
        )
        yield RealTask(
            name,
            rows[0]["description"],
            reference,
            _calls(
                ast.unparse(one.left) for one in ast.walk(tests) if isinstance(one, ast.Compare)
            ),
            {f"wrong_{name}_{at:03}.py": row["func_code"].encode() for at, row in enumerate(rows)},
            {function: f" return Case({arguments})"},
        )


def _calls(texts: Iterable[str]) -> list[ast.Call]:
    nodes = (ast.parse(text, mode="eval").body for text in texts)
    return [node for node in nodes if isinstance(node, ast.Call)]
