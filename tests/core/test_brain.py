import asyncio
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import texts, user
from winnowed import AsyncBrain, Brain, ConfigError, InputError, NotFoundError, StoreError


def test_users_never_see_each_other(any_brain):
    memory = any_brain.remember("I collect antique barometers.")
    other = any_brain.scoped(user_id="someone-else")
    assert not other.recall("barometers")
    for call in (other.get, other.history, other.forget):
        with pytest.raises(NotFoundError):
            call(memory.id)


def test_a_tied_memory_is_seen_by_its_project_and_by_a_brain_that_names_none(any_brain):
    any_brain.remember("I write commit messages in English.")
    any_brain.scoped(project="kiln").remember("The kiln service is written in Zig.")
    assert len(list(any_brain.memories())) == 2
    assert len(list(any_brain.scoped(project="kiln").memories())) == 2
    elsewhere = any_brain.scoped(project="loom")
    assert texts(elsewhere.memories()) == ["I write commit messages in English."]
    assert not any("Zig" in hit.text for hit in elsewhere.recall("kiln Zig"))


def test_another_process_sees_and_is_seen(brain, cli):
    brain.remember("I play the oboe.")
    assert brain.recall("oboe")
    cli("remember", "I own a narrowboat.")
    assert "narrowboat" in brain.recall("narrowboat")[0].text
    assert len(cli("list", "--json").json) == 2


def test_threads_share_a_brain(any_brain):
    def work(number):
        any_brain.extract([user(f"Our server alpha{number} runs on port {7000 + number}.")])
        return any_brain.recall(f"alpha{number}")[0].text

    with ThreadPoolExecutor(6) as pool:
        assert all(f"alpha{n} " in text for n, text in enumerate(pool.map(work, range(12))))


def test_the_async_brain_has_the_same_operations(store):
    async def main():
        async with AsyncBrain(store) as brain:
            await brain.extract([user("I moved to Lisbon last week.")])
            return await brain.scoped(agent_id="helper").recall("Where do I live?")

    assert "Lisbon" in asyncio.run(main())[0].text


def test_settings_come_from_arguments_then_variables_then_the_file(store, tmp_path, monkeypatch):
    file = tmp_path / "settings.toml"
    file.write_bytes('\ufeffprofile = "noisy"\r\nllm_retries = 1\r\ntimeout = 5\r\n'.encode())
    monkeypatch.setenv("WINNOWED_CONFIG", str(file))
    monkeypatch.setenv("WINNOWED_LLM_RETRIES", "3")
    monkeypatch.setenv("WINNOWED_TIMEOUT", "6")
    monkeypatch.setenv("WINNOWED_STORE", str(store))
    with Brain(timeout=7) as brain:
        settings = brain.settings
    assert (settings.profile, settings.llm_retries, settings.timeout) == ("noisy", 3, 7)
    assert store.is_dir()


def test_a_misspelt_setting_or_argument_is_named(store, brain):
    with pytest.raises(ConfigError, match="profil"):
        Brain(store, profil="noisy")
    with pytest.raises(InputError, match="limit"):
        brain.recall("x", limit="many")
    with pytest.raises(InputError, match="user_id"):
        brain.scoped(user_id="")


def test_another_encoder_names_the_way_out(brain, store):
    with pytest.raises(ConfigError, match="winnowed reembed some/model"):
        Brain(store, encoder="some/model")


def test_a_store_that_cannot_be_used_says_why(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="writable folder"):
        Brain(tmp_path / "file" / "brain")
    (tmp_path / "winnowed.db").write_bytes(b"not a database" * 100)
    with pytest.raises(StoreError, match="damaged"):
        Brain(tmp_path)
    assert (tmp_path / "winnowed.db").read_bytes() == b"not a database" * 100


def test_a_new_store_is_private_and_in_wal_mode(brain, store):
    assert store.stat().st_mode & 0o077 == 0
    brain.close()
    assert sqlite3.connect(store / "winnowed.db").execute("PRAGMA journal_mode").fetchone() == (
        "wal",
    )


def test_a_closed_brain_says_so_but_a_scoped_one_closes_nothing(brain):
    brain.scoped(user_id="bo").close()
    brain.stats()
    brain.close()
    with pytest.raises(StoreError, match="closed"):
        brain.stats()


def test_a_servers_address_with_no_scheme_is_not_taken_for_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ConfigError, match="http://"):
        Brain("127.0.0.1:8080")
    assert not (tmp_path / "127.0.0.1:8080").exists()


def test_common_slips_are_told_their_remedy(brain):
    slips = {"kinds": ("memory", "a list"), "since": ("lately", "ISO"), "user_id": ("b", "scoped")}
    for name, (value, remedy) in slips.items():
        with pytest.raises(InputError, match=remedy):
            brain.recall("tea", **{name: value})


def test_a_chat_can_be_saved_as_the_program_exits(tmp_path):
    program = """
import atexit, sys
from winnowed import Brain

said = ["I keep two ferrets.", "My sister lives in Graz."]
brain = Brain(sys.argv[1], threads=2)
atexit.register(brain.extract, [{"role": "user", "content": text} for text in said])
"""
    ran = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True)
    assert ran.stderr == ""
    with Brain(tmp_path) as brain:
        assert len(brain.memories()) == 2
