"""The packages that a course names, by either their import names or their names for pip."""

import ast
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions
from importlib.util import find_spec

from grader.core.errors import CourseError
from grader.core.loading.needs import imported_by
from grader.core.loading.parsing import Parser

# Some distributions install these beside their real modules.
_STRAYS = ("test", "tests", "doc", "docs", "examples", "benchmarks")


def import_names(packages: Iterable[str]) -> list[str]:
    """`scikit-learn` becomes `sklearn`. A package that is not installed is refused."""
    return list(dict.fromkeys(name for package in packages for name in _modules(package)))


def pip_names(packages: Iterable[str]) -> list[str]:
    """`sklearn` becomes `scikit-learn`."""
    wanted = [package for package in packages if package not in sys.stdlib_module_names]
    known = installed(wanted)
    return list(dict.fromkeys(known.get(package, package) for package in wanted))


def packages_in(texts: Iterable[str]) -> set[str]:
    """Return those without which the code stops at its top level."""
    nodes = (node for text in texts for node in Parser().parse(text, is_cell=True))
    imports = (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
    names = {name for node in imports for name in imported_by(node)}
    return names - sys.stdlib_module_names - {"__main__"}


def installed(modules: Sequence[str]) -> dict[str, str]:
    """Return the installed ones, with their names for pip. For any other, a guess could install
    a stranger's package."""
    owners = packages_distributions() if modules else {}
    return {name: owners[name][0] for name in modules if name in owners}


def _modules(package: str) -> list[str]:
    if package.isidentifier() and find_spec(package):
        return [package]
    try:
        name = distribution(package).name
    except PackageNotFoundError:
        raise CourseError(f"The course needs the package {package}: install it.") from None
    own = (module for module, owners in packages_distributions().items() if name in owners)
    public = (one for one in own if one.isidentifier() and one[0] != "_" and one not in _STRAYS)
    return sorted(filter(find_spec, public))
