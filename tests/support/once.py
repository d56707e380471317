"""Slow preparations, made once for all the processes of a test run."""

import os
import pickle
import shutil
from pathlib import Path

from filelock import FileLock


def folder_of_the_run(tmp_path_factory):
    """.ci/run names one, to share it between its runs on PostgreSQL and on SQLite."""
    if named := os.environ.get("SORTIMENT_TEST_RUN_FOLDER"):
        return Path(named)
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


def made_once(folder, make):
    """What `make(folder)` returned, in whichever process asked first."""
    result = folder.with_suffix(".pickle")
    with FileLock(folder.with_suffix(".lock")):
        if not result.exists():
            shutil.rmtree(folder, ignore_errors=True)  # what a failed attempt left
            folder.mkdir()
            result.write_bytes(pickle.dumps(make(folder)))
        return pickle.loads(result.read_bytes())
