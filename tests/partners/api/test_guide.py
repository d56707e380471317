"""Runs the examples of docs/sellers.md in order, and compares the answers that it shows."""

import json
import os
import re
import subprocess
from pathlib import Path

GUIDE = Path(__file__).parents[3] / "docs" / "sellers.md"
# What differs from run to run: an upload's id, a product's, and a secret.
VARYING = (r"[0-9a-f]{8}-[0-9a-f-]{27}", r"P-[0-9A-Z]{12}", r"whsec_.+")


def examples():
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", GUIDE.read_text(), re.MULTILINE | re.DOTALL)
    for (language, script), following in zip(blocks, [*blocks[1:], ("sh", "")], strict=True):
        if language == "sh":
            yield script, *following


def as_shown(answer, shown):
    """The answer, cut down to the fields that the guide shows."""
    if isinstance(answer, dict) and isinstance(shown, dict) and shown:
        return {name: as_shown(answer[name], shown[name]) for name in shown if name in answer}
    if isinstance(answer, list) and isinstance(shown, list) and len(answer) == len(shown):
        return list(map(as_shown, answer, shown))
    varies = any(all(re.fullmatch(form, str(each)) for each in (answer, shown)) for form in VARYING)
    return shown if varies else answer


def test_the_guide_works_as_written(live_server, partner, import_waiting, network, tmp_path):
    network.names["shop.example"] = ["93.184.216.34"]
    (tmp_path / "variables").touch()
    compared = 0

    for script, language, shown in examples():
        script = script.replace("http://127.0.0.1:8000", live_server.url)
        kept = f"set -aeo pipefail; . ./variables\n{script}\nexport -p > variables"
        output = subprocess.check_output(
            ["bash", "-c", kept],
            cwd=tmp_path,
            env={"PATH": os.environ["PATH"], "KEY": partner.key},
            encoding="utf-8-sig",
        )
        import_waiting()

        if language == "json":
            assert as_shown(json.loads(output), json.loads(shown)) == json.loads(shown), output
        elif language == "csv":
            assert output == shown
        else:
            assert "about:blank" not in output
        compared += language != "sh"

    assert compared > 10
