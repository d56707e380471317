"""What the Dockerfile and the Compose files ask of the product. No Docker engine is needed."""

import json
import re
import tomllib

import pytest
import yaml

from sortiment.cli.group import sortiment
from sortiment.cli.serving import ALL_QUEUES
from sortiment.config import options
from tests.support.wheel import CHECKOUT

DOCKERFILE = (CHECKOUT / "Dockerfile").read_text()
SERVICES = yaml.safe_load((CHECKOUT / "compose.yaml").read_text())["services"]
COMMANDS = [each["command"] for each in SERVICES.values() if each["image"].startswith("sortiment")]
DEFAULT_COMMANDS = [json.loads(words) for words in re.findall(r"^CMD (.*)", DOCKERFILE, re.M)]


def options_of(command):
    name, *arguments = (re.sub(r"\$\{\w+:-(.*)\}", r"\1", word) for word in command)
    return sortiment.commands[name].make_context(name, arguments).params


@pytest.mark.parametrize("command", COMMANDS + DEFAULT_COMMANDS, ids=" ".join)
def test_command_line_takes_what_a_container_runs(command):
    assert set(options_of(command)) == {each.name for each in sortiment.commands[command[0]].params}


def test_every_queue_has_a_worker_and_the_workers_a_scheduler():
    workers = [options_of(command) for command in COMMANDS if command[0] == "worker"]

    assert {queue for worker in workers for queue in worker["queues"]} == set(ALL_QUEUES)
    assert ["scheduler"] in COMMANDS


def test_only_the_web_server_is_published_and_only_on_loopback():
    published = {name: each["ports"] for name, each in SERVICES.items() if "ports" in each}
    [port] = published.pop("web")

    assert not published
    assert port.startswith("127.0.0.1:")
    assert port.endswith(f":{options_of(SERVICES['web']['command'])['port']}")


def test_gpu_image_installs_what_the_gpu_extra_names():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    worker = yaml.safe_load((CHECKOUT / "compose.gpu.yaml").read_text())["services"]["gpu-worker"]
    stages = {stage.split()[2]: stage for stage in DOCKERFILE.split("\nFROM ")[1:]}

    for requirement in project["optional-dependencies"]["gpu"]:
        assert re.split("[<>=;]", requirement)[0] in stages[worker["build"]["target"]]


def test_pretrained_models_are_pinned_and_kept_on_the_volume():
    [volume] = SERVICES["gpu-worker"]["volumes"]

    assert re.search(r"HF_HOME=(\S+)", DOCKERFILE)[1].startswith(volume.split(":")[1] + "/")
    for setting in options.PHOTO_BACKBONE, options.SENTENCE_ENCODER:
        assert re.search("@[0-9a-f]{40}$", setting.default)


def test_the_manual_keeps_the_gpu_file_through_an_upgrade():
    manual = (CHECKOUT / "docs/deployment.md").read_text()

    assert "COMPOSE_FILE=compose.yaml:compose.gpu.yaml" in manual
    assert "-f compose" not in manual
