import json
import os
import subprocess
import sys
from dataclasses import dataclass
from datetime import datetime, timedelta

import pytest
from hypothesis import settings

from winnowed import Brain

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

pytest_plugins = ["tests.backends"]


@pytest.fixture(autouse=True, scope="session")
def isolated_settings(tmp_path_factory):
    """Keep the developer's own store and settings out of the tests."""
    folder = tmp_path_factory.mktemp("settings")
    (folder / "config.toml").touch()
    kept = ("WINNOWED_THREADS", "WINNOWED_MODEL_CACHE", "WINNOWED_TEST_")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("WINNOWED_") and not name.startswith(kept):
                patch.delenv(name)
        patch.setenv("WINNOWED_CONFIG", str(folder / "config.toml"))
        patch.setenv("WINNOWED_TRACE_KEY", "the tests' own")
        patch.setenv("WINNOWED_STORE", str(folder / "store"))
        yield


@pytest.fixture
def store(tmp_path):
    return tmp_path / "brain"


@pytest.fixture
def brain(store):
    with Brain(store, user_id="ana") as opened:
        yield opened


@pytest.fixture
def wait_days(monkeypatch):
    """Set the package's one clock ahead, which no argument can."""

    def move(days):
        class Ahead(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.now(tz) + timedelta(days=days)

        monkeypatch.setattr("winnowed.domain.time.datetime", Ahead)

    return move


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(store):
    """Run the real command on the test's store, as the user of the `brain` fixture."""

    def run(*arguments, stdin=None, env=None):
        command = [sys.executable, "-m", "winnowed", "--store", store, "--user", "ana", *arguments]
        done = subprocess.run(
            list(map(str, command)),
            input=stdin,
            capture_output=True,
            text=True,
            env=os.environ | (env or {}),
            timeout=120,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run
