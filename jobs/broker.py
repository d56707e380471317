"""The Celery app, as senders need it. `sortiment.celery` completes it for workers."""

from celery import Celery
from django.conf import settings

app = Celery("sortiment", broker=settings.BROKER_URL)
app.conf.update(task_default_queue="cpu", task_ignore_result=True, broker_connection_timeout=2)

if settings.BROKER_URL.startswith("sqla+"):
    app.conf.broker_transport_options = {"connect_args": {"timeout": 10}}
else:
    app.conf.broker_transport_options = {
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
    }
