import json
import sys

import pytest

from arena.cli.main import main
from tests.harness import Service


class Terminal:
    """Runs `arena` in this process, as any `service`'s organiser unless it is given a `token`."""

    def __init__(self, service, monkeypatch, capsys):
        self._service, self._monkeypatch, self._capsys = service, monkeypatch, capsys

    def run(self, *args, token=None):
        """The exit status, standard output and standard error."""
        for name, value in self._service.env(token).items() if self._service else ():
            self._monkeypatch.setenv(name, value)
        self._monkeypatch.setattr(sys, "argv", ["arena", *map(str, args)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *self._capsys.readouterr()

    def text(self, *args, **options):
        status, out, err = self.run(*args, **options)
        assert status == 0, err
        return out

    def rows(self, *args):
        """Each line that is printed, as its words."""
        return [line.split() for line in self.text(*args).splitlines()]

    def json(self, *args, **options):
        return json.loads(self.text(*args, "--json", **options))

    def refusal(self, *args, **options):
        status, out, err = self.run(*args, **options)
        assert (status, out, len(err.splitlines())) == (1, "", 1), err
        return err


@pytest.fixture(scope="module")
def service(request, tmp_path_factory):
    """With any options that the module has in `SERVICE`."""
    options = {"fits": False} | getattr(request.module, "SERVICE", {})
    with Service(tmp_path_factory.mktemp("service"), **options) as running:
        yield running


@pytest.fixture
def offline(monkeypatch, capsys, tmp_path):
    """A terminal in the empty folder `tmp_path`, where no arena runs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARENA_DATA", str(tmp_path))
    return Terminal(None, monkeypatch, capsys)


@pytest.fixture
def terminal(service, monkeypatch, capsys):
    return Terminal(service, monkeypatch, capsys)
