import json
import sys
import zipfile

import nbformat
import pytest
from support import ROOT, SUMS_RIGHT, run, write

from grader import Course, Refusal, release_handout, write_starters


def test_the_zip_is_the_folder_and_holds_no_secret(released):
    with zipfile.ZipFile(released.zip) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert all((released.folder.parent / name).read_bytes() == data for name, data in files.items())
    everything = b"".join(files.values()).decode()
    for secret in (Course.find(ROOT).seed, "np.outer(e, p)", "def strict_threshold", "OUTLIER"):
        assert secret not in everything
    published = json.loads(files["perceptron/selfcheck/examples.json"])["checks"]
    assert published["fruit_classifier"]["expected"] == [{"value": None}]
    assert published["fruit_classifier"]["mistakes"] == {}
    nbformat.validate(json.loads(files["perceptron/perceptron.ipynb"]))


@pytest.mark.parametrize("leak", ["a-secret-seed-for-tests", "return double( double(x) )"])
@pytest.mark.parametrize("file", ["statement.md", "data/notes.txt"])
def test_a_leak_is_refused(course, tmp_path, file, leak):
    write(course, {f"assignments/sums/{file}": leak})
    with pytest.raises(Refusal, match="would leak"):
        release_handout("sums", tmp_path / "out", course=course)
    assert not (tmp_path / "out").exists()


def test_an_edited_file_is_kept_but_leaves_the_handout(course, tmp_path):
    starter = release_handout("sums", tmp_path, course=course).folder / "sums.py"
    original = starter.read_bytes()
    assert release_handout("sums", tmp_path, course=course).set_aside == []
    starter.write_text("my answers")
    (kept,) = release_handout("sums", tmp_path, course=course).set_aside
    assert kept.read_text() == "my answers"
    assert not kept.is_relative_to(starter.parent)
    assert starter.read_bytes() == original


def test_the_student_template_is_not_stale(tmp_path):
    write_starters(tmp_path, course=ROOT)
    fresh, kept = (
        {file.name: file.read_text("utf-8") for file in folder.glob("[!.]*")}
        for folder in (tmp_path, ROOT / "student_template")
    )
    assert fresh == kept, "Run make starters."


def shipped(course, out, files):
    """Add the files to the assignment, and return those that reach the handout."""
    write(course / "assignments/sums", files)
    folder = release_handout("sums", out, course=course).folder
    return {name for name in files if (folder / name).exists()}


def test_what_the_statement_shows_is_shipped_and_nothing_else(course, tmp_path):
    statement = """
        # Sums
        ![A plot](./plot.png "Title") ![](figures/two%20lines.svg) ![Web](https://example.org/x.png)
        <img src="tag.JPG" width=9> See plain.gif, [the notes][1] and [the cases](hidden.py).
        Write your result to answers.csv. Code such as `![x](y.png)` is no image.

        [1]: notes.pdf#page=2
    """
    shown = {"plot.png", "figures/two lines.svg", "tag.JPG", "plain.gif", "notes.pdf"}
    files = dict.fromkeys({*shown, "solution.png", "lot.png", "answers.csv"}, b"\x89")
    assert shipped(course, tmp_path, files | {"statement.md": statement}) == shown
    assert not (tmp_path / "sums/hidden.py").exists()


@pytest.mark.parametrize("image", ["absent.png", "../../outside.png"])
def test_an_image_that_cannot_be_shipped_is_refused(course, tmp_path, image):
    write(course, {"outside.png": b"\x89"})
    with pytest.raises(Refusal, match="not in that folder"):
        shipped(course, tmp_path, {"statement.md": f"![]({image})"})


def test_dotfiles_and_backups_in_data_are_left_out(course, tmp_path):
    kept = {"data/a.csv", "data/more/b~c.txt"}
    litter = (".DS_Store", "a.csv~", ".ipynb_checkpoints/a.csv", "more/~$a.xlsx", "#a.csv#")
    files = dict.fromkeys({*kept, *(f"data/{name}" for name in litter)}, "1")
    assert shipped(course, tmp_path, files) == kept


def with_exercise(course, code):
    files = {"data/n.txt": "5", "n.txt": "5", "given/sets/m.txt": "0"}
    with (write(course / "assignments/sums", files) / "exercises.py").open("a") as file:
        file.write("from grader import *\nfrom pathlib import Path\nHERE = Path(__file__).parent\n")
        file.write(code)


def test_the_self_check_reads_data_beside_the_exercises(course, tmp_path):
    read = "int((HERE / 'data/n.txt').read_text())"
    check = f"lambda answer, x: None if answer == -x * {read} / 5 else 'No.'"
    case = f"Case({read} + int(Path('data/n.txt').read_text() + Path('sets/m.txt').read_text()))"
    with_exercise(course, f"negate = Exercise('negate', examples=[{case}], check={check})")
    handout = release_handout("sums", tmp_path, course=course).folder
    course.rename(tmp_path / "gone")
    (handout / "sums.py").write_text(SUMS_RIGHT)
    assert "3 of 3 exercises pass" in run([sys.executable, handout / "check.py"]).stdout


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("(HERE / 'n.txt').read_text()", r"line 11: in the handout, it raises FileNotFound"),
        ("negate.check = lambda *_: (HERE / 'n.txt').read_text() and None", "line 11: in the"),
        ("Path(r'{course}/assignments/sums/n.txt').read_text()", "it reads .*n.txt"),
        ("negate.examples = [Case(len([*HERE.glob('n.txt')]))]", "other examples"),
    ],
)
def test_exercises_that_need_any_other_file_are_refused(course, tmp_path, code, words):
    with_exercise(course, code.format(course=course))
    with pytest.raises(Refusal, match=f"{words}.*Students get only this file and data/"):
        release_handout("sums", tmp_path / "out", course=course)
    assert not (tmp_path / "out").exists()
