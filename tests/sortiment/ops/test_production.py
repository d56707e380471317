import json
import signal
from contextlib import ExitStack

import requests

from tests.support.installation import free_port, wait_until

TOKEN = "a-token-of-enough-length"
PRODUCTION = {
    "SORTIMENT_PUBLIC_URL": "https://catalog.example.com",
    "SORTIMENT_METRICS_TOKEN": TOKEN,
    "SORTIMENT_LOG_FORMAT": "json",
    "SORTIMENT_LOG_LEVEL": "INFO",
}
THROUGH_PROXY = {"Host": "catalog.example.com", "X-Forwarded-Proto": "https"}


def test_deployment_check_says_what_a_laptop_lacks(cli):
    assert "SORTIMENT_PUBLIC_URL" in cli("check", "--deploy", status=1).stderr


def test_web_refuses_a_host_that_is_no_address(cli):
    assert "0.0.0.0" in cli("web", "--host", "my server", status=2).stderr


def test_web_processes_behind_a_proxy_pass_the_check_and_count_together(
    empty_installation, tmp_path
):
    empty_installation.env |= PRODUCTION
    assert "no issues (0 silenced)" in empty_installation.cli("check", "--deploy").stdout
    port, log = free_port(), tmp_path / "web.log"
    url = f"http://127.0.0.1:{port}"
    with ExitStack() as stack:
        errors = stack.enter_context(log.open("a"))
        web = empty_installation.start("web", "--port", port, "--processes", 2, stderr=errors)
        stack.callback(web.communicate, timeout=60)
        stack.callback(web.send_signal, signal.SIGTERM)
        wait_until(lambda: "listening" in log.read_text(), explain=log.read_text)

        processes, asked = set(), 0
        while len(processes) < 2:
            page = requests.get(f"{url}/sign-in", headers=THROUGH_PROXY, timeout=60)
            line = json.loads(log.read_text().splitlines()[-1])
            assert line["request_id"] == page.headers["X-Request-ID"]
            processes.add(line["process"])
            asked += 1
            assert asked < 1000, "One process answers everything."

        assert "max-age" in page.headers["Strict-Transport-Security"]
        plain = requests.get(f"{url}/sign-in", allow_redirects=False)
        assert plain.headers["Location"] == "https://catalog.example.com/sign-in"
        assert requests.get(f"{url}/ready", headers={"Host": "10.0.0.7"}).status_code == 200
        metrics = requests.get(f"{url}/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
        assert f'_count{{method="GET",route="/sign-in",status="200"}} {asked}.0' in metrics.text
    assert web.returncode == 0
