"""The code cells of a notebook."""

import json
from typing import Any

from grader.errors import Unreadable
from grader.model.program import Cell, Source


def read_notebook(name: str, text: str) -> Source:
    """Read only the cells: validating would reject good work for its ids or metadata."""
    try:
        cells = _cells(json.loads(text, strict=False))
        return Source(
            name,
            tuple(
                Cell("".join(cell.get("source") or ""), number)
                for number, cell in enumerate(cells, 1)
                if cell.get("cell_type") == "code"
            ),
        )
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"{name} is cut short or damaged (line {error.lineno} of its JSON). "
            "Save it again from Jupyter and hand it in anew."
        ) from None
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise Unreadable(f"{name} is not a Jupyter notebook.") from None


def _cells(notebook: Any) -> Any:
    if "worksheets" not in notebook:
        return notebook["cells"]
    # Imported late: it takes longer than a whole self-check.
    from nbformat import from_dict, v4

    return [
        v4.convert.upgrade_cell(from_dict({**cell, "outputs": []}))  # type: ignore[no-untyped-call]
        for sheet in notebook["worksheets"]
        for cell in sheet["cells"]
        if cell["cell_type"] == "code"
    ]
