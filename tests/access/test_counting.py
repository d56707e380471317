import os
import socket
from uuid import uuid4

import pytest
from django.core.cache import cache
from redis import Redis

from access.api.counting import count


@pytest.mark.skipif(not os.environ.get("REDIS_URL"), reason="Needs REDIS_URL.")
def test_processes_count_together_in_redis_and_counters_expire(settings):
    settings.COUNTERS_URL, name = os.environ["REDIS_URL"], uuid4().hex
    assert count(name, seconds=60) == 1
    cache.clear()  # all that this process knows
    assert count(name, seconds=60) == 2
    assert 0 < Redis.from_url(settings.COUNTERS_URL).ttl(f"sortiment:{name}") <= 60


def test_limits_hold_in_each_process_while_redis_hangs_and_only_one_request_waits(settings, caplog):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.COUNTERS_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        assert [count("seller", seconds=60) for _ in range(3)] == [1, 2, 3]
    assert len(caplog.records) == 1
