import zipfile
from pathlib import Path

import pytest

from winnowed import Brain
from winnowed.store.copying import copy_store


@pytest.fixture
def old_store(store):
    """One that 0.1.0 made. `make_store.py` tells its story."""
    with zipfile.ZipFile(Path(__file__).with_name("store.zip")) as archive:
        archive.extractall(store)
    return store


@pytest.fixture(params=["sqlite", "postgres"])
def any_old_store(request, old_store):
    if request.param == "sqlite":
        return old_store
    url = request.getfixturevalue("postgres_url")
    with Brain(old_store, background=False) as source, Brain(url, background=False) as target:
        copy_store(source.backend.resources.database, target.backend.resources.database)
    return url


@pytest.fixture
def old_brain(old_store):
    with Brain(old_store, user_id="ana", background=False) as opened:
        yield opened
