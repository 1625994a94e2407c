"""The core's results as a notebook shows them. `bncore.display` finds this by its entry point."""

import sys
import warnings
from html import escape

from bncore.display import Bundle
lazy from bnapp.notebook import output, views


def _is_terminal() -> bool:
    """IPython in a terminal asks for every form too, and then prints the plain one."""
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    return shell is not None and "text/html" not in shell.display_formatter.active_types


def bundle(result: object) -> Bundle:
    """It never raises or warns: the cell's work is done, and a picture must not spoil it."""
    if _is_terminal():
        return {}
    try:
        with warnings.catch_warnings(action="ignore"):
            return output.bundle(views.view(result))
    except Exception as error:
        said = f"{result!r}\nIt could not be drawn: {error}"
        return {"text/html": f"<pre>{escape(said)}</pre>"}
