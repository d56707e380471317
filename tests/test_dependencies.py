import re
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.wheel import CHECKOUT

# An import, or a module's name in a setting or a command.
NAMED = re.compile(r"""^ *(?:from|import) (\w+)|"(\w+)[."]""", re.MULTILINE)


def test_the_product_uses_every_library_that_it_installs():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    files = [file for package in packages for file in (CHECKOUT / package).rglob("*.py")]
    modules = {"".join(found) for file in files for found in NAMED.findall(file.read_text())}
    libraries = packages_distributions()
    used = {canonicalize_name(name) for module in modules for name in libraries.get(module, ())}

    declared = {Requirement(each).name for each in project["project"]["dependencies"]}

    assert declared - used == {"psycopg2-binary"}  # Django imports it
