"""A notebook whose given cell unpacks a given zip, as data courses often have it."""

import io
import zipfile

import pytest
from made_notebooks import code, saved, text
from support import write

from grader.classroom.downloads.work import read_work

CELLS = [
    text("# Counts"),
    code("import zipfile\nzipfile.ZipFile('data.zip').extractall('.')"),
    code("table = {'n': open('n.txt').read().split()}"),
    code("### BEGIN SOLUTION\ntable['size'] = len(table['n'])\n### END SOLUTION"),
]


WHOLE_WORK = """import zipfile
table = {'size': len(zipfile.ZipFile('data.zip').read('n.txt').split())}"""


def archive(name="n.txt", content="1 2 3"):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as file:
        file.writestr(name, content)
    return data.getvalue()


@pytest.fixture(scope="module")
def grade(grading, tmp_path_factory):
    files = {
        "course.toml": "seed = 1",
        "reference/a.ipynb": saved(CELLS).encode(),
        "assignments/a/given/data.zip": archive(),
        "assignments/a/given/a.zip": archive("other.txt", "4"),
        "assignments/a/given/damaged.zip": b"No zip",
        "assignments/a/exercises.py": """
            from grader import Variable

            size = Variable("size", of="table['size']")
        """,
        "assignments/a/hidden.py": f"""
            from grader import Case
            from .exercises import size

            size.hidden()(lambda rng: Case(files={{"data.zip": {archive(content="1 2")!r}}}))
        """,
    }
    engine = grading(write(tmp_path_factory.mktemp("course"), files), "a").engine

    def grade(answer, beside):
        script = engine.key.assignment.notebook.script.replace("...", answer)
        work = write(tmp_path_factory.mktemp("work"), {"a.py": script} | beside)
        return engine.grade(read_work(work, engine.key.outline))

    return grade


def test_a_students_copy_of_the_zip_costs_nothing(grade):
    graded = grade("table['size'] = len(table['n'])", {"data.zip": archive()})
    assert (graded.score, graded.doubts) == (1, ())


def test_what_was_unpacked_follows_a_variant_of_the_zip(grade):
    answer = "table['size'] = len(open('kept/n.txt').read().split())"
    graded = grade(answer, {"kept/n.txt": "1 2 3"})
    assert (graded.score, graded.doubts) == (1, ())


def test_the_shells_unzip_works(grade):
    cells = [code("!unzip -oq data.zip -d kept"), code("table = {'size': len(WORDS)}")]
    work = saved(cells).replace("WORDS", "open('kept/n.txt').read().split()")
    assert grade("", {"a.py": "", "a.ipynb": work.encode()}).score == 1


def test_work_in_a_zip_with_a_given_zips_name_is_found(grade):
    graded = grade("", {"a.py": "", "a.zip": archive("a.py", WHOLE_WORK)})
    assert graded.score == 1


def test_a_missing_answer_is_not_blamed_on_the_unpacked_files(grade):
    graded = grade("table['Size'] = 3", {"data.zip": archive()})
    assert (graded.score, graded.doubts) == (0, ())
    assert "KeyError" in graded.exercises[0].reason


def test_the_first_error_is_told_and_not_what_follows_from_it(grade):
    graded = grade("del table\ntable = 1 / 0\ntable['size'] = 3", {})
    assert graded.exercises[0].reason.startswith("It raised ZeroDivisionError")


def test_an_error_of_its_own_is_told(grade):
    graded = grade("table['other'] = 1 / 0\ntable['size'] = table['N']", {})
    assert graded.exercises[0].reason.startswith("It raised KeyError")


def test_opening_a_folder_is_the_students_own_error(grade):
    assert grade("table['size'] = len(open('.').read())", {}).doubts == ()


def test_a_zip_of_the_students_own_data_goes_before_a_person(grade):
    answer = "table['size'] = len(zipfile.ZipFile('own.zip').read('n.txt').split())"
    assert grade(answer, {"own.zip": archive()}).doubts
