import os
from pathlib import Path

import pytest

# The tests already run on every core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# At their usual low priority, the app's workers would wait behind the other tests.
os.environ.setdefault("BNAPP_WORKER_NICENESS", "0")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker("slow")


@pytest.fixture(scope="session")
def corpus():
    """The folder of outside networks and tables."""
    folder = os.environ.get("BNCORE_CORPUS")
    if folder and Path(folder, "networks").is_dir():
        return Path(folder).resolve()
    if folder:
        pytest.fail(f"BNCORE_CORPUS names {folder}, which holds no networks folder.")
    pytest.skip("Set BNCORE_CORPUS to the folder of outside networks and tables.")
