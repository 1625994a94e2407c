"""Open the app (`python run.py`) or run the tests (`python run.py test`) with only Python.

The first call installs what is needed into .venv beside this file. Further arguments go to
`bnapp` or to pytest.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(target: str) -> bool:
    """Install the checkout unless that is already done; say whether anything was installed."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{target}".encode()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists():
        return False
    print("Installing into .venv; this happens once and takes a minute or two.", flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", target], cwd=ROOT):
        sys.exit("The installation failed; pip gives the reason above.")
    stamp.touch()
    return True


def main(arguments: list[str]) -> int:
    if arguments[:1] != ["test"]:
        install(".")
        return subprocess.call([PYTHON, "-m", "bnapp", *arguments])
    has_chromium = any(map(shutil.which, ("chromium-headless-shell", "chromium")))
    if install(".[test]") and not (has_chromium or os.environ.get("BNAPP_CHROMIUM")):
        # If this fails, the browser tests skip and say why.
        subprocess.call([PYTHON, "-m", "playwright", "install", "--only-shell", "chromium"])
    # The slow browser tests stand together, and would otherwise fall mostly to one process.
    parallel = "-n", "2", "--dist", "worksteal"
    return subprocess.call([PYTHON, "-m", "pytest", *parallel, *arguments[1:]], cwd=ROOT)


if __name__ == "__main__":
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("This needs Python 3.15 or newer.")
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
