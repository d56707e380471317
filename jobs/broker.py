"""The Celery app, as senders need it. `sortiment.celery` completes it for workers."""

import sqlite3
import ssl
from contextlib import closing
from urllib.parse import unquote

from celery import Celery, current_task
from django.conf import settings

from jobs.registry import JOB_QUEUES

IS_EMBEDDED = settings.BROKER_URL.startswith("sqlite:///")
# Left to itself, kombu checks no certificate.
_VERIFIED = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}

app = Celery("sortiment", broker=settings.BROKER_URL)
app.conf.update(
    task_default_queue=JOB_QUEUES["cpu"], task_ignore_result=True, broker_connection_timeout=2
)
# A sender does not wait for a broker that is down: the sweep makes up for its message.
_NO_RETRY = {"max_retries": 0}

if IS_EMBEDDED:
    from sqlalchemy import NullPool

    app.conf.update(
        broker_transport="jobs.embedded_queue:Transport",
        # A connection to SQLite must not be used on both sides of a fork.
        broker_transport_options=_NO_RETRY | {"poolclass": NullPool},
        result_backend=f"db+{settings.BROKER_URL}",
        database_create_tables_at_setup=False,
        worker_enable_remote_control=False,
    )
else:
    # Installations that share a Redis keep out of each other's queues.
    _OURS = {"global_keyprefix": f"sortiment:{settings.DATABASES['default']['NAME']}:"}
    _PATIENCE = {"socket_connect_timeout": 2, "socket_timeout": 5}
    app.conf.update(
        broker_transport_options=_NO_RETRY | _OURS | _PATIENCE,
        result_backend=settings.BROKER_URL,
        result_backend_transport_options=_OURS | {"retry_policy": {"max_retries": 1}},
        **{f"redis_{name}": seconds for name, seconds in _PATIENCE.items()},
    )
    if settings.BROKER_URL.startswith("rediss://"):
        app.conf.broker_use_ssl = app.conf.redis_backend_use_ssl = _VERIFIED


def in_worker() -> bool:
    return bool(current_task)


def waiting_messages() -> dict[str, int]:
    """By queue. Raises kombu's OperationalError unless the broker answers."""
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        # Declaring them also sets up an embedded queue, before several workers race to.
        return {
            queue: connection.default_channel.queue_declare(queue).message_count
            for queue in (*JOB_QUEUES, *JOB_QUEUES.values())
        }


def forget_consumed_messages() -> None:
    """The embedded transport only marks a message as consumed, and would grow without end."""
    if IS_EMBEDDED:
        path = unquote(settings.BROKER_URL.removeprefix("sqlite:///"))
        with closing(sqlite3.connect(path)) as queue, queue:
            queue.execute("DELETE FROM kombu_message WHERE NOT visible")
