"""Makes `written.tar.xz` with the code of release 1, which plays `story.py` on each database.

    DATABASE_URL=postgres://… python tests/upgrades/release_1/make.py

It needs the repository's history, `pg_dump`, and an empty PostgreSQL database. For each of
`sqlite/` and `postgresql/`, the archive holds `home/`, `backup.tar`, and what the release itself
reported: `offers.csv`, `products.csv` and `facts.json`. PostgreSQL's tables are in `database.sql`.
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
RELEASE = "b30b42e"
KEPT = (
    "home",
    "backbone",
    "backup.tar",
    "database.sql",
    "offers.csv",
    "products.csv",
    "facts.json",
)


def output_of(*command):
    return subprocess.run(command, cwd=HERE.parents[2], check=True, stdout=subprocess.PIPE).stdout


def play(code, folder, database_url):
    folder.mkdir()
    environment = os.environ | {
        "PYTHONPATH": str(code),
        "SORTIMENT_HOME": "home",
        "SORTIMENT_PHOTO_BACKBONE": "backbone",
        "SORTIMENT_PHOTO_TRAINING_BUDGET": "40",
        "DATABASE_URL": database_url,
        "REDIS_URL": "",
    }
    subprocess.run([sys.executable, HERE / "story.py"], cwd=folder, env=environment, check=True)
    if database_url:
        dump = output_of("pg_dump", "--no-owner", "--rows-per-insert=1000", database_url)
        # Without psql's own commands, any client can load it.
        lines = (line for line in dump.splitlines(keepends=True) if not line.startswith(b"\\"))
        (folder / "database.sql").write_bytes(b"".join(lines))


def main(scratch):
    with tarfile.open(fileobj=io.BytesIO(output_of("git", "archive", RELEASE))) as source:
        source.extractall(scratch / "code")
    databases = {"sqlite": "", "postgresql": os.environ["DATABASE_URL"]}
    for name, url in databases.items():
        play(scratch / "code", scratch / name, url)
    with tarfile.open(HERE / "written.tar.xz", "w:xz", preset=9) as archive:
        for name in databases:
            for path in filter(Path.exists, (scratch / name / each for each in KEPT)):
                archive.add(path, path.relative_to(scratch))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
