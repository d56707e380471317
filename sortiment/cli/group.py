"""All commands, under one name.

Commands import models inside their functions: Django has to be set up first, and `--help`
should neither wait for that nor create a home.
"""

import click

from sortiment.cli import (
    backups,
    benchmark,
    categories,
    engines,
    evaluate,
    export,
    imports,
    ingest,
    lookup,
    models,
    operations,
    people,
    policies,
    runs,
    sellers,
    serving,
    shadow,
)

EXIT_STATUSES = {
    0: "Done.",
    1: "Refused, failed or interrupted. An `ingest` then stores nothing, except the finished "
    "batches of a large file on PostgreSQL.",
    2: "Wrong usage.",
    3: "Stored, but some rows were refused; or a backup lacks a stored file.",
}


@click.group(
    epilog="\n\n".join(f"Exit status {status}: {text}" for status, text in EXIT_STATUSES.items()),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    commands=[
        serving.demo,
        serving.serve,
        serving.web,
        serving.worker,
        serving.scheduler,
        operations.migrate,
        operations.check,
        operations.doctor,
        operations.cleanup,
        backups.backup,
        backups.restore,
        ingest.ingest,
        imports.imports,
        engines.fetch_photos,
        engines.run,
        runs.runs,
        runs.automation,
        engines.score,
        lookup.lookup,
        evaluate.evaluate,
        evaluate.quality,
        benchmark.benchmark,
        export.export,
        policies.policy,
        policies.words,
        shadow.shadow,
        categories.category,
        models.model,
        sellers.key,
        sellers.seller,
        people.user,
    ],
)
@click.version_option(package_name="sortiment")
def sortiment() -> None:
    """Keep a marketplace's catalog in order: offers in, products out.

    Everything lives in the folder SORTIMENT_HOME (default: your data folder). DATABASE_URL selects
    PostgreSQL, and REDIS_URL selects Redis.

    Results go to standard output or to -o OUT. Progress and messages go to standard error.
    """
