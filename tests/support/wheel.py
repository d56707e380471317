"""The wheel, built from the checkout and installed where the checkout is out of sight."""

import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

CHECKOUT = Path(__file__).parents[2]


def build_wheel(folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", folder]
    subprocess.run(command, cwd=CHECKOUT, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def install_wheel(wheel, folder):
    """A new environment with the wheel and only the libraries that it declares. Returns its bin.

    The libraries are links to those of this environment, which spares installing gigabytes.
    """
    venv.create(folder, symlinks=True)
    install = [sys.executable, "-m", "uv", "pip", "install", "--no-deps", "--offline", "--no-cache"]
    subprocess.run([*install, "--quiet", "--python", folder / "bin/python", wheel], check=True)

    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    installed = next(metadata.distributions(name="sortiment", path=[str(libraries)]))
    for library in _needed_by(installed):
        for name in {line.split(",")[0].split("/")[0] for line in _record(library)}:
            if name not in ("..", "__pycache__") and not (libraries / name).exists():
                (libraries / name).symlink_to(library.locate_file(name))
    return folder / "bin"


def _record(library):
    return library.read_text("RECORD").splitlines()


def _needed_by(root):
    seen, waiting = set(), [(root, "")]
    while waiting:
        library, extra = waiting.pop()
        for need in map(Requirement, library.requires or []):
            if need.marker is None or need.marker.evaluate({"extra": extra}):
                wanted = {(canonicalize_name(need.name), each) for each in ("", *need.extras)}
                waiting += [(metadata.distribution(name), each) for name, each in wanted - seen]
                seen |= wanted
    return [metadata.distribution(name) for name in {name for name, _ in seen}]
