"""The Celery app, as senders need it. `sortiment.celery` completes it for workers."""

import sqlite3
from contextlib import closing
from urllib.parse import unquote

from celery import Celery, current_task
from django.conf import settings

EMBEDDED_SCHEME = "sqla+sqlite:///"
IS_EMBEDDED = settings.BROKER_URL.startswith(EMBEDDED_SCHEME)

app = Celery("sortiment", broker=settings.BROKER_URL)
app.conf.update(task_default_queue="cpu", task_ignore_result=True, broker_connection_timeout=2)

# A sender does not wait for a broker that is down: the sweep makes up for its message.
app.conf.broker_transport_options = {"max_retries": 0}
if not IS_EMBEDDED:
    app.conf.broker_transport_options |= {
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        # Installations that share a Redis keep out of each other's queues.
        "global_keyprefix": f"sortiment:{settings.DATABASES['default']['NAME']}:",
    }


def in_worker() -> bool:
    return bool(current_task)


def check_connection() -> None:
    """Raise kombu's OperationalError unless the broker answers. Sets up an embedded queue."""
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        app.amqp.queues["cpu"].bind(connection.default_channel).declare()


def forget_consumed_messages() -> None:
    """The embedded transport only marks a message as consumed, and would grow without end."""
    if IS_EMBEDDED:
        path = unquote(settings.BROKER_URL.removeprefix(EMBEDDED_SCHEME))
        with closing(sqlite3.connect(path)) as queue, queue:
            queue.execute("DELETE FROM kombu_message WHERE NOT visible")
