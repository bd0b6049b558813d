import shutil

import pytest
from support import ROOT

from grader import release_handout


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    return release_handout("perceptron", tmp_path_factory.mktemp("released"), course=ROOT)


@pytest.fixture
def handout(released, tmp_path):
    """As a student has it: unpacked from the zip."""
    shutil.unpack_archive(released.zip, tmp_path)
    return tmp_path / "perceptron"
