import sys
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from jobs.outbox import SUBSCRIPTIONS
from jobs.registry import KINDS, register_job


@pytest.fixture(autouse=True)
def _nothing_registered():
    with patch.dict(KINDS, clear=True), patch.dict(SUBSCRIPTIONS, clear=True):
        yield


@pytest.fixture
def register(monkeypatch):
    """Registers a function of the test as the handler of a kind."""
    handlers = SimpleNamespace(__spec__=None)
    monkeypatch.setitem(sys.modules, "test_handlers", handlers)

    def register_function(kind, function, **options):
        setattr(handlers, kind, function)
        register_job(kind, handler=f"test_handlers.{kind}", label=kind.title(), **options)

    return register_function


@pytest.fixture
def messages(monkeypatch):
    """What is sent to the broker, by the name of its task."""
    from jobs.broker import app

    sent = []
    monkeypatch.setattr(app, "send_task", lambda task, **_: sent.append(task))
    return sent
