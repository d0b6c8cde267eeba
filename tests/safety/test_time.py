import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.backends import serving
from tests.helpers import texts, user
from winnowed import Brain, ConfigError, InputError
from winnowed.domain.access import Grant
from winnowed.integrations.hooks.capture import Capture
from winnowed.integrations.opener import Opener
from winnowed.store import keys

LOS_ANGELES = "America/Los_Angeles"
PLAN = "I have a dentist appointment tomorrow."


def test_the_command_reads_times_in_the_local_zone(cli):
    said = cli("remember", PLAN, "--at", "2026-03-03T19:30", "--json", env={"TZ": LOS_ANGELES}).json
    assert said["occurred"]["start"] == "2026-03-04T00:00:00-08:00"
    now = cli("remember", "I keep bees.", "--json", env={"TZ": "XXX-14"}).json
    assert now["said_at"].endswith("+14:00")


def test_a_hook_dates_a_transcript_where_the_user_is(store, tmp_path, monkeypatch):
    monkeypatch.setenv("WINNOWED_TIMEZONE", LOS_ANGELES)
    record = {"type": "user", "sessionId": "s", "uuid": "u1", "parentUuid": None}
    record |= {"timestamp": "2026-03-04T03:30:00.000Z", "message": user(PLAN)}
    (transcript := tmp_path / "s.jsonl").write_text(json.dumps(record) + "\n")
    with Opener(str(store))() as brain:
        Capture(brain, transcript).store_new_turns(close=False)
        assert brain.transcript("s")[0].at.isoformat() == "2026-03-03T19:30:00-08:00"


def test_a_server_uses_its_callers_zone(store):
    with serving(store) as (url, database):
        key = keys.create(database, Grant(tenant="default"))[1]
        with Brain(url, api_key=key, timezone=LOS_ANGELES) as brain:
            brain.extract([user(PLAN, at="2026-07-03T19:30")], session_id="summer")
            assert brain.transcript("summer")[0].at.isoformat() == "2026-07-03T19:30:00-07:00"
            offset = datetime.now(ZoneInfo(LOS_ANGELES)).utcoffset()
            assert brain.remember("I keep bees.").said_at.utcoffset() == offset
        with Brain(url, api_key=key) as brain:
            assert brain.remember("I own a kayak.").said_at.utcoffset() == timedelta()


def test_an_unknown_zone_is_refused(store):
    with pytest.raises(ConfigError, match="Unknown time zone"):
        Brain(store, timezone="Mars/Olympus")


def test_a_time_far_in_the_future_is_refused(any_brain):
    far = datetime.now(UTC) + timedelta(days=400)
    for call in (
        lambda: any_brain.remember("I live in Berlin.", at=far),
        lambda: any_brain.extract([user("I live in Berlin.")], at=far),
        lambda: any_brain.extract([user("I live in Berlin.", at=far.isoformat())]),
        lambda: any_brain.ingest("Taxis are refunded.", at=far),
    ):
        with pytest.raises(InputError, match="more than a year from now"):
            call()
    assert any_brain.recall("Berlin taxis", now=far) == []


def test_a_mended_date_moves_a_memory_among_its_versions(any_brain):
    def year(number):
        return datetime(number, 6, 1, tzinfo=UTC)

    def homes(**asked):
        return [text.split()[-1] for text in texts(any_brain.memories(**asked))]

    any_brain.remember("I live in Lisbon.", at=year(2020))
    any_brain.remember("I live in Porto.", at=year(2022))
    berlin = any_brain.remember("I live in Berlin.", at=year(2025))

    mended = any_brain.update(berlin.id, at=year(2015))
    assert (mended.said_at, mended.valid_to) == (year(2015), year(2020))
    assert homes() == ["Porto."]
    assert [homes(as_of=year(n)) for n in (2016, 2021)] == [["Berlin."], ["Lisbon."]]
    assert "Porto" in any_brain.recall("Where do I live?")[0].text

    any_brain.update(berlin.id, at=year(2024))
    assert homes() == ["Berlin."]
    assert [homes(as_of=year(n)) for n in (2016, 2023)] == [[], ["Porto."]]


def test_a_mended_date_moves_what_was_relative_to_it(brain, cli):
    bought = brain.remember("I bought a kayak yesterday.", at="2026-03-03T12:00Z")
    mended = cli("update", bought.id, "--at", "2025-03-03T12:00Z", "--json").json
    assert mended["occurred"]["start"] == "2025-03-02T00:00:00Z"


@pytest.mark.parametrize(
    "at", ["2026-03-04T03:30:00", "2026-03-04T03:30:00Z", "2026-03-04T03:30:00+01:00"]
)
def test_a_file_imported_again_from_another_zone_adds_nothing(store, tmp_path, at):
    (chat := tmp_path / "chat.json").write_text(json.dumps([user(PLAN, at=at)]))
    (dump := tmp_path / "mem0.json").write_text(json.dumps([{"memory": "Bakes", "created_at": at}]))
    for zone, stored in ((None, 1), (LOS_ANGELES, 0), ("Asia/Tokyo", 0)):
        with Brain(store, timezone=zone) as brain:
            assert [brain.import_file(file).stored for file in (chat, dump)] == [stored] * 2
