import pytest
from kombu import Connection
from kombu.transport import redis

from sortiment.ops.serving.redis_mends import outlast_lost_connections


@pytest.mark.parametrize(("collected", "attempts"), [(False, 1), (True, 0)])
def test_messages_are_given_back_only_while_there_is_an_address(monkeypatch, collected, attempts):
    monkeypatch.setattr(redis.Channel, "QoS", redis.QoS)
    restored = []
    monkeypatch.setattr(redis.QoS, "restore_unacked", lambda *_: restored.append(True))
    channel = object.__new__(redis.Channel)
    channel.connection = Connection("redis://127.0.0.1").transport
    if collected:
        channel.connection.client = None

    outlast_lost_connections()
    channel.QoS(channel).restore_unacked()

    assert len(restored) == attempts
