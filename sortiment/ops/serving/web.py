"""The web server. Gunicorn drops a header such as `X_Forwarded_For`, which WSGI could not tell
from the proxy's `X-Forwarded-For`.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import mkdtemp
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.http import message

from sortiment.ops.serving.supervisor import GRACE_SECONDS

# Beside a thread for each request that may wait for a lock.
READING_THREADS = 4
ADDRESS_BYTES = 2**16


class _Server(BaseApplication):
    def __init__(self, **options: Any) -> None:
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from sortiment.wsgi import application

        return application


def run_web(port: str, host: str, processes: str) -> None:
    from common.waits import PLACES

    # Its own ceiling of 8 KB is too low for a hundred viewed products.
    message.MAX_REQUEST_LINE = ADDRESS_BYTES
    server = _Server(
        bind=f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        workers=int(processes),
        worker_class="gthread",
        threads=PLACES + READING_THREADS,
        # Longer than proxies keep theirs, or they would send on a connection that is closing.
        keepalive=95,
        timeout=120,
        graceful_timeout=GRACE_SECONDS - 1,
        limit_request_line=ADDRESS_BYTES,
        limit_request_field_size=ADDRESS_BYTES,
        # The settings say whether there is a proxy to believe.
        forwarded_allow_ips="",
        control_socket_disable=True,
        loglevel="error",
    )
    with _shared_metrics():
        server.run()


@contextmanager
def _shared_metrics() -> Iterator[None]:
    """Each process counts its requests in a file here, so that any of them can report all."""
    if not os.environ.get("SORTIMENT_METRICS_TOKEN"):
        yield
        return
    first = os.getpid()
    folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = mkdtemp(prefix="sortiment-metrics-")
    try:
        yield
    finally:
        if os.getpid() == first:  # the forked processes leave by this way too
            shutil.rmtree(folder)
