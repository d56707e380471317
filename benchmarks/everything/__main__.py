"""Times every page, API call and command on the catalog at hand, and counts its queries.

    python benchmarks/everything pages [PATTERN [--queries]]       # with the API
    python benchmarks/everything commands [PATTERN [--queries]]

PATTERN chooses by name. Each call is rolled back, so what follows a commit is not timed. Even so,
use a copy of a catalog, which has been through `sortiment run` and has no worker running.
"""

import os
import re
import sys

import django


def main(part: str, pattern: str = "", *options: str) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "sortiment.settings"
    django.setup()
    import commands
    import pages
    from subjects import choose_subjects
    from timing import rolled_back

    time_all = {"pages": pages.time_all, "commands": commands.time_all}[part]
    print("      ms  of them SQL  queries  status")
    with rolled_back():
        for timing in time_all(choose_subjects(), re.compile(pattern)):
            print(timing, flush=True)
            for seconds, query in timing.queries if "--queries" in options else ():
                print(f"{1000 * seconds:21.0f}  {' '.join(query.split())}")


if __name__ == "__main__":
    if sys.argv[1:2] not in (["pages"], ["commands"]):
        sys.exit(__doc__)
    main(*sys.argv[1:])
