import sys
from types import SimpleNamespace

import pytest

from sortiment.cli import main


@pytest.fixture
def cli(db, monkeypatch, capsys, tmp_path):
    """Runs the command line in this process, on the test's database, in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")
    monkeypatch.setattr(main.signal, "signal", lambda *_: None)

    def run(*args, status=0):
        monkeypatch.setattr(sys, "argv", ["sortiment", *map(str, args)])
        with pytest.raises(SystemExit) as ended:
            main.main()
        stdout, stderr = capsys.readouterr()
        assert ended.value.code == status, stderr
        return SimpleNamespace(stdout=stdout, stderr=stderr)

    return run
