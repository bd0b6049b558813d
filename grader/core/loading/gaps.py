"""Telling an error that another machine would not raise from an ordinary slip."""

import re
import sys
import traceback
from difflib import get_close_matches
from types import ModuleType, TracebackType

from grader.core.loading.releases import KEYWORDS, NAMES
from grader.core.model.observation import Gap, GapKind

_PACKAGES = {
    *("numpy", "scipy", "pandas", "sklearn", "skimage", "matplotlib", "seaborn", "sympy", "numba"),
    *("torch", "torchvision", "tensorflow", "keras", "jax", "cupy", "autograd", "statsmodels"),
    *("networkx", "nltk", "polars", "xgboost", "lightgbm", "joblib", "mpmath", "einops", "cvxpy"),
    *(
        "requests",
        "yaml",
        "tabulate",
        "termcolor",
        "colorama",
        "more_itertools",
        "pytest",
        "numexpr",
    ),
    *("sortedcontainers", "openpyxl", "h5py", "imageio", "cv2", "PIL", "google", "gymnasium"),
}
_OFTEN_MISSPELT = (
    *("numpy", "pandas", "matplotlib", "sklearn", "scipy", "math", "random", "itertools"),
    *("functools", "collections", "statistics", "typing", "datetime", "seaborn"),
)
NOT_IMPORTED = re.compile(r"cannot import name '(\w+)'")
_NOT_TAKEN = re.compile(r"(\w+)(?:\.__init__)?\(\) got an unexpected keyword argument '(\w+)'")
# HDF5, Arrow and Rust's libraries say this where seccomp refuses to open a file.
_NOT_WRITTEN = re.compile(r"\A.{0,200} file\b.{0,500}not permitted|not permitted \(os error 1\)")
_DENIED = ("psutil", "AccessDenied")
_SHARING = {f"multiprocessing.{name}" for name in ("managers", "shared_memory", "synchronize")}
_STOPS = (ImportError, SystemExit)
_MOST_CAUSES = 5


class ValueNeeded(BaseException):
    """The code asked a placeholder for a value. `except Exception` lets this through."""

    def __init__(self, gap: Gap) -> None:
        self.gap = gap


def gap_in(error: BaseException | None) -> Gap | None:
    """A library may wrap the error of an import in its own, and so may the program."""
    for _ in range(_MOST_CAUSES):
        if error is None:
            break
        if gap := _own_gap(error):
            return gap
        error = error.__cause__ or (error.__context__ if isinstance(error, _STOPS) else None)
    return None


def _own_gap(error: BaseException) -> Gap | None:
    text = error.args[0] if error.args and isinstance(error.args[0], str) else ""
    match error:
        case PermissionError() | EOFError() if _SHARING & _modules_passed(error):
            return Gap(GapKind.SHARING)
        case ModuleNotFoundError(name=str(name)):
            return _missing(name)
        case ImportError(name=str(module)) if found := NOT_IMPORTED.match(text):
            return _of_another_release(module, found[1]) or _missing_part(module, found[1])
        case ImportError() if text.startswith("attempted relative import"):
            return Gap(GapKind.MODULE)
        case AttributeError(name=str(name), obj=ModuleType() as module):
            return _of_another_release(module.__name__, name)
        case AttributeError(name=str(name), obj=owner):
            kinds = (owner if isinstance(owner, type) else type(owner)).__mro__
            owners = (f"{one.__module__.partition('.')[0]}.{one.__name__}" for one in kinds)
            return next(filter(None, (_of_another_release(one, name) for one in owners)), None)
        case AttributeError(__traceback__=TracebackType() as trace):
            # numpy's own `__getattr__` leaves the name out of the error.
            *_, (frame, _) = traceback.walk_tb(trace)
            if frame.f_code.co_qualname == "__getattr__" and frame.f_code.co_argcount == 1:
                asked = frame.f_locals.get(frame.f_code.co_varnames[0])
                return _of_another_release(str(frame.f_globals.get("__name__")), str(asked))
        case FileNotFoundError():
            return Gap(GapKind.MODULE)
        case IsADirectoryError(filename=path) if str(path).lower().endswith(".zip"):
            # A zip of the student's own data has been unpacked into a folder of its name.
            return Gap(GapKind.MODULE)
        case PermissionError(filename=str(path)) if path.startswith(("/proc/", "/sys/")):
            return Gap(GapKind.SYSTEM)
        case Exception() if (type(error).__module__, type(error).__name__) == _DENIED:
            return Gap(GapKind.SYSTEM)
        case Exception() if _NOT_WRITTEN.search(text or str(getattr(error, "strerror", ""))):
            return Gap(GapKind.WRITING)
        case TypeError() if text.startswith("only 0-dimensional arrays can be converted"):
            return Gap(GapKind.CONVERSION)
        case NameError(name=str(name)) if name in NAMES["builtins"]:
            return Gap(GapKind.NAME, name)
        case TypeError() if (found := _NOT_TAKEN.search(text)) and found.groups() in KEYWORDS:
            return Gap(GapKind.NAME, ".".join(found.groups()))
    return None


def _modules_passed(error: BaseException) -> set[object]:
    return {frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__)}


def _missing(name: str) -> Gap | None:
    parent, _, last = name.rpartition(".")
    if parent:
        return _of_another_release(parent, last) or _missing_part(parent, last)
    if name in _PACKAGES or name in sys.stdlib_module_names:
        return Gap(GapKind.PACKAGE, name)
    if name in NAMES[""]:
        return Gap(GapKind.NAME, name)
    # `math2` and `mpmath` are no slips of the finger.
    near = [one for one in _OFTEN_MISSPELT if abs(len(one) - len(name)) <= 1 and name.isalpha()]
    if name in ("np", "pd", "plt") or get_close_matches(name.lower(), near, cutoff=0.8):
        return None
    return Gap(GapKind.MODULE, name)


def _missing_part(parent: str, name: str) -> Gap | None:
    """A folder that is no installed package may have lost a file on the way."""
    spec = getattr(sys.modules.get(parent), "__spec__", None)
    is_folder = spec and spec.submodule_search_locations is not None and not spec.has_location
    return Gap(GapKind.MODULE, f"{parent}.{name}") if is_folder else None


def _of_another_release(owner: str, name: str) -> Gap | None:
    return Gap(GapKind.NAME, f"{owner}.{name}") if name in NAMES.get(owner, ()) else None
