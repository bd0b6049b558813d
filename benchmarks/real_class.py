"""Grade 4,225 real attempts at five tasks, and compare the scores with their course's labels.

The attempts are those of 361 students in Singapore (real_tasks.py). Each is labelled right or wrong
by the course's tests.

Each task becomes an assignment with those tests and the course's reference. The run fails unless
all 2,442 right files get full marks and at least 1,720 of the 1,783 wrong ones lose points.
"""

import csv
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import (
    GRADER,
    command,
    parser_for,
    print_hardware,
    print_head,
    print_row,
    scratch,
)
from benchmarks.real_tasks import RealTask, singapore

_RIGHT_FILES = 2442
_FEWEST_CAUGHT = 1720


class Tally(NamedTuple):
    """The files of each label, by whether their scores agree with the label."""

    right_passed: list[str]
    right_failed: list[str]
    wrong_caught: list[str]
    wrong_missed: list[str]
    seconds: float


def tally(scores: Path, seconds: float) -> Tally:
    """A row without a score agrees with neither label."""
    found = Tally([], [], [], [], seconds)
    with scores.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            name, graded = row["student_id"], bool(row["score"])
            full = graded and float(row["score"]) == float(row["max_score"])
            if name.startswith("correct"):
                (found.right_passed if full else found.right_failed).append(name)
            else:
                (found.wrong_caught if graded and not full else found.wrong_missed).append(name)
    return found


def grade(task: RealTask, folder: Path, options: Namespace) -> Tally:
    name, course = task.name, folder / "course"
    attempts, out = folder / "attempts" / name, folder / "results" / name
    task._replace(generators={}, bans=task.bans * options.ban_sorting).write_assignment(course)
    attempts.mkdir(parents=True)
    for file, content in task.attempts.items():
        (attempts / file).write_bytes(content)
    words = ("grade", name, attempts, "--out", out, "--course", course)
    run = command(options.grader, *words, *["--scores-only"] * options.scores_only)
    return tally(out / "scores.csv", run.seconds)


def _print_tally(title: str, *tallies: Tally) -> None:
    passed = sum(len(one.right_passed) for one in tallies)
    failed = sum(len(one.right_failed) for one in tallies)
    caught = sum(len(one.wrong_caught) for one in tallies)
    missed = sum(len(one.wrong_missed) for one in tallies)
    print_row(
        title,
        f"{passed:,} of {passed + failed:,}",
        f"{caught:,} of {caught + missed:,}",
        sum(one.seconds for one in tallies),
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("checkout", type=Path, help="the folder that holds data.zip")
    parser.add_argument("--grader", type=Path, default=GRADER, help="another `grader` command")
    parser.add_argument("--scores-only", action="store_true", help="explain nothing")
    parser.add_argument("--ban-sorting", action="store_true", help="in questions 4 and 5")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for all the files")
    parser.add_argument("--list", action="store_true", help="name the wrong files with full marks")
    options = parser.parse_args()
    if not (archive := options.checkout / "data.zip").is_file():
        parser.error(f"{archive} is missing. Clone https://github.com/githubhuyang/refactory.")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} already exists.")

    print_hardware()
    print_head(
        f"The real class, with {'a' if options.ban_sorting else 'no'} ban on sorting",
        *("Task", "Right files with full marks", "Wrong files that lose points", "Seconds"),
    )
    tallies = []
    with scratch() as folder:
        for task in singapore(options.checkout):
            found = grade(task, options.keep or folder, options)
            _print_tally(task.name, found)
            tallies.append(found)
    _print_tally("All", *tallies)

    if failed := [name for one in tallies for name in one.right_failed]:
        print(f"\nRight files without full marks: {', '.join(failed)}")
    if options.list:
        missed = [name for one in tallies for name in one.wrong_missed]
        print(f"\nWrong files that lose no points: {', '.join(missed)}")
    if sum(len(one.right_passed) for one in tallies) != _RIGHT_FILES:
        raise SystemExit(f"All {_RIGHT_FILES:,} right files should get full marks.")
    if sum(len(one.wrong_caught) for one in tallies) < _FEWEST_CAUGHT:
        raise SystemExit(f"At least {_FEWEST_CAUGHT:,} wrong files should lose points.")


if __name__ == "__main__":
    main()
