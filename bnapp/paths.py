"""Where the pages and assets are, in a checkout or in an installed wheel."""

from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
SITE = _PACKAGE / "_site" if (_PACKAGE / "_site").is_dir() else _PACKAGE.parent

SHELL = _PACKAGE / "shell.py"
PAGES = SITE / "pages"
WEB = SITE / "assets" / "web"
LESSONS = SITE / "assets" / "lessons"
EXAMPLES = SITE / "assets" / "examples"
FILE_VARIABLE = "BNAPP_FILE"
"""The environment variable that names the file which the app was started with."""


def vis_network() -> Path:
    """The folder of the vis-network that comes inside pyvis."""
    pyvis = find_spec("pyvis")
    assert pyvis and pyvis.origin
    return Path(pyvis.origin).parent / "templates" / "lib" / "vis-9.1.2"
