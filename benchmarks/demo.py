"""Times `sortiment demo` from an empty home to its first pair, and to the end of all its work.

python benchmarks/demo.py
"""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

SORTIMENT = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
FIRST_PAIR = "SELECT 1 FROM reviews_reviewitem WHERE kind = 'match' LIMIT 1"
BUSY = "SELECT 1 FROM jobs_job WHERE finished_at IS NULL UNION SELECT 1 FROM jobs_delivery"
JOBS = """SELECT kind, status, unixepoch(started_at) - ?1, unixepoch(finished_at) - ?1
FROM jobs_job ORDER BY started_at"""


def ask(folder: str, query: str, *values: object) -> list[tuple[object, ...]]:
    for path in Path(folder).rglob("sortiment.sqlite3"):
        with closing(sqlite3.connect(path, timeout=60)) as database:
            try:
                return database.execute(query, values).fetchall()
            except sqlite3.OperationalError:  # its tables are not there yet
                break
    return []


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        started = time.time()
        environment = os.environ | {"XDG_DATA_HOME": folder}
        with subprocess.Popen([*SORTIMENT, "demo", "--port", "8766"], env=environment) as demo:
            try:
                while demo.poll() is None and not ask(folder, FIRST_PAIR):
                    time.sleep(0.25)
                print(f"First pair: {time.time() - started:.1f} s")
                while demo.poll() is None and ask(folder, BUSY):
                    time.sleep(0.25)
                print(f"All done: {time.time() - started:.1f} s")
                for kind, status, began, ended in ask(folder, JOBS, int(started)):
                    print(f"  {kind}: {status}, from {began} to {ended} s")
            finally:
                demo.send_signal(signal.SIGINT)
