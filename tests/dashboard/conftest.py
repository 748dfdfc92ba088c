from types import SimpleNamespace

import pytest

from arena.match import Dealing
from arena.service.access import ORGANISER, new_token
from arena.service.play import open_match
from arena.store.upload_folder import UploadFolder
from tests.dashboard.provider import MockProvider
from tests.dashboard.site import serving
from tests.service.stage import Stage


@pytest.fixture
def stage(store, clock, monkeypatch):
    """It deals the same cards in every run."""
    secret = Dealing.from_seed(1, 0).secret
    monkeypatch.setattr(open_match, "secrets", SimpleNamespace(token_hex=lambda _: secret))
    return Stage(store, clock)


@pytest.fixture
async def organiser(store):
    await store.tokens.add(token := new_token(), ORGANISER)
    return token


@pytest.fixture(scope="session")
def fresh_site(redis_server):
    with serving(redis_server.url) as fresh:
        yield fresh


@pytest.fixture
def folder(tmp_path):
    return UploadFolder(tmp_path / "uploads")


@pytest.fixture
def site(fresh_site, store, clock, folder):
    """The dashboard of `store`."""
    return fresh_site(clock, folder=folder)


@pytest.fixture(scope="session")
def provider(tmp_path_factory):
    with MockProvider(tmp_path_factory.mktemp("provider")) as running:
        yield running
