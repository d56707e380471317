import json
from collections import Counter
from pathlib import Path

from tests.support.schema import describe_database

DESCRIBE = (
    f"import json, sys; sys.path.append({str(Path(__file__).parents[2])!r});"
    "from tests.support.schema import describe_database;"
    "print(json.dumps(describe_database()))"
)


def test_new_database_is_the_same_as_one_that_went_through_every_migration(db, migrated):
    """If not, a migration makes what no model describes: see `NEW_DATABASES_TOO`."""
    created = migrated().cli("shell", "--verbosity", "0", "--command", DESCRIBE).stdout

    new, old = Counter(json.loads(created)), Counter(describe_database())
    assert len(old) > 500
    assert (sorted(new - old), sorted(old - new)) == ([], [])
