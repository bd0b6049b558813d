"""From a made-up Moodle download to the files that go back, through the command line."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from gradebook.made_up import records, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="A batch is confined on Linux.")

RIGHT = (Path(__file__).parents[2] / "reference/perceptron.py").read_text("utf-8")
WRONG = RIGHT + "\ndef fruit_classifier():\n    raise NotImplementedError\n"
WORKSHEET = (
    "Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (grade)\r\n"
    "Participant 55,Ada Example,ada@example.edu,{},25.00,-\r\n"
    "Participant 56,Bo Sample,bo@example.edu,{},25.00,-\r\n"
    "Participant 57,Cy Tester,cy@example.edu,,25.00,-\r\n"
)


def test_policy_survives_a_regrade_and_reaches_the_platform(tmp_path):
    def grader(arguments):
        command = [sys.executable, "-m", "grader", *arguments.split()]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    def grade(bos_code):
        with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
            archive.writestr("Ada Example_55_assignsubmission_file/perceptron.py", RIGHT)
            archive.writestr("Bo Sample_56_assignsubmission_file/perceptron.py", bos_code)
        grader("grade perceptron class.zip --roster sheet.csv --out results --jobs 1")
        rows = records((tmp_path / "results/scores.csv").read_bytes())
        return [(row["status"], row["raw_score"], row["score"]) for row in rows]

    (tmp_path / "sheet.csv").write_text(WORKSHEET.format("", ""), newline="")
    write_files(
        tmp_path / "results",
        policy_toml="[hand_marked]\nessay = 5",
        marks_csv="student,exercise,points\nada@example.edu,essay,4\nBo Sample,essay,2.5",
        adjustments_csv="student,points,comment\nBo Sample,-1,Sent by email.",
    )
    ada, cy = ("graded", "20", "24"), ("missing", "", "")
    assert grade(WRONG) == [ada, ("graded", "19", "20.5"), cy]
    assert grade(RIGHT) == [ada, ("graded", "20", "21.5"), cy]

    assert "(Cy Tester): missing" in grader("export results sheet.csv --out up.csv")
    assert (tmp_path / "up.csv").read_bytes().decode() == WORKSHEET.format(24, 21.5)
    with zipfile.ZipFile(tmp_path / "up-feedback.zip") as archive:
        pages = {name.split("_")[1]: archive.read(name).decode() for name in archive.namelist()}
    assert {who: "Sent by email." in page for who, page in pages.items()} == {
        "55": False,
        "56": True,
    }

    grader("gradebook results --out term.csv --missing-as-zero")
    totals = [row["total"] for row in records((tmp_path / "term.csv").read_bytes())]
    assert totals == ["24", "21.5", "0"]
