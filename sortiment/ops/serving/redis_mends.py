"""Keeps a worker alive when Redis goes away while it holds a message."""

from typing import Any

from kombu.transport import redis


class QoS(redis.QoS):
    def restore_unacked(self, client: Any = None) -> None:
        # Celery 5.7 closes a broken connection twice, and the second time it has no address left.
        # No work is lost with the message: jobs are rows, and a run does a missing chunk itself.
        if self.channel.connection.client is not None:
            super().restore_unacked(client)


def outlast_lost_connections() -> None:
    redis.Channel.QoS = QoS
