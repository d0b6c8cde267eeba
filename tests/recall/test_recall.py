from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.helpers import assistant, texts, user
from tests.wordings import holds_for_most
from winnowed import Brain, WinnowedError

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)


def tell(brain, *said, days_ago=0, **more):
    turns = [user(each) if isinstance(each, str) else each for each in said]
    brain.extract(turns, at=NOW - timedelta(days=days_ago), **more)


def first(brain, query, **asked):
    return brain.recall(query, now=NOW, **asked)[0]


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    with Brain(tmp_path_factory.mktemp("known"), user_id="ana") as brain:
        tell(brain, "I live in Ghent.", days_ago=700)
        tell(brain, "I'm allergic to penicillin.", days_ago=600)
        tell(brain, "I went to a concert at the Barbican.", days_ago=200)
        tell(brain, "I live in Lyon now.", days_ago=100)
        tell(brain, "I went to a concert at the Paradiso.", days_ago=20)
        tell(brain, "I went to a concert at the Olympia.", days_ago=90)
        tell(brain, "Sarah's manager is Tom.", "Jo's assistant is Max.", days_ago=9)
        tell(brain, "Tom's assistant is Priya.", "Sarah's assistant is Lev.", days_ago=8)
        tell(brain, "My manager is Odile.", "My sister lives in Quito.", days_ago=7)
        tell(brain, "Odile lives in Namur.", days_ago=6)
        tell(brain, "The sync job fails with ERR_4012.", "The export job fails with ERR_4021.")
        tell(brain, "ฉันเลี้ยงแมวสองตัว", "我喜欢打羽毛球。", days_ago=5)
        advice = "Try Ottolenghi's shakshuka with feta. " + "Simmer gently, and season well. " * 20
        tell(brain, "Any ideas for brunch?", assistant(advice), days_ago=3)
        yield brain


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Where do I live?", "Lyon"),
        ("Where did I use to live?", "Ghent"),
        ("Where did I live before Lyon?", "Ghent"),
        ("Where did I live in 2025?", "Ghent"),
        ("Do I have any allergies?", "penicillin"),
        ("Which concert did I go to last month?", "Paradiso"),
        ("Which concert did I go to in November?", "Barbican"),
        ("Who is Sarah's manager's assistant?", "Priya"),
        ("Who is the assistant of Sarah's boss?", "Priya"),
        ("Where does my manager live?", "Namur"),
        ("ERR_4021", "export"),
        ('"fails with ERR_4012', "sync"),
        ("แมว", "แมว"),
        ("羽毛球", "羽毛球"),
        ("What did you suggest for brunch?", "shakshuka"),
    ],
)
def test_the_first_hit_answers(known, query, expected):
    assert expected in first(known, query).text


def test_what_was_replaced_follows_what_replaced_it_and_is_labelled(known):
    for kinds in (None, ["memory"]):
        hits = known.recall("Do I live in Ghent?", now=NOW, kinds=kinds)
        assert "Lyon" in hits[0].text and hits[0].standing == "current"
        assert [hit.standing for hit in hits if "Ghent" in hit.text] == ["superseded"]


def test_a_message_is_as_out_of_date_as_its_memory(known):
    hits = known.recall("Do I live in Ghent?", now=NOW, kinds=["message"])
    assert "Lyon" in hits[0].text
    assert [hit.standing for hit in hits if "Ghent" in hit.text] == ["superseded"]


def test_as_of_sees_what_held_then_and_nothing_later(known):
    hits = known.recall("Where do I live?", as_of=NOW - timedelta(days=300))
    assert "Ghent" in hits[0].text and hits[0].standing == "current"
    assert not any("Lyon" in text for text in texts(hits))


def test_a_memory_and_its_source_fill_one_slot(known):
    [hit] = [hit for hit in known.recall("penicillin") if "penicillin" in hit.text]
    assert (hit.kind, hit.quote) == ("memory", "I'm allergic to penicillin.")
    assert first(known, "penicillin", kinds=["message"]).message_ids == hit.message_ids


@pytest.mark.parametrize(
    "query", ["How do I tune a harpsichord?", "Who is Ignatius Brell?", "ZX-9981", " "]
)
def test_nothing_is_returned_when_nothing_bears_on_the_query(known, query):
    assert known.recall(query) == []


@pytest.fixture(scope="module")
def little(tmp_path_factory):
    with Brain(tmp_path_factory.mktemp("little")) as brain:
        tell(brain, "I keep bees on the roof.", "My sister is a vet.", "I drive an old Volvo.")
        tell(brain, "I play the cello in a quartet.", "I lived in Taipei for six years.")
        yield brain


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("Which car is mine?", "Volvo"),
        ("Have I got a car?", "Volvo"),
        ("Which instrument is mine?", "cello"),
        ("Have I been to Taiwan?", "Taipei"),
    ],
)
def test_a_small_store_answers_in_other_words(little, query, word):
    assert word in first(little, query).text


def test_a_small_store_still_abstains(little):
    def check(query):
        assert little.recall(query) == []

    queries = ["Which laptop is mine?", "Do I know Thaddeus?", "Welche Medikamente nehme ich?"]
    queries += ["What is my blood type?", "When is the tax return due?", "Who is my dentist?"]
    holds_for_most(check, queries, floor=0.8)


def test_other_sentences_in_a_query_do_not_silence_it(known):
    assert "Odile" in first(known, "Who is my manager? The tulips need watering by dusk.").text


def test_a_query_with_no_topic_is_answered_by_time_or_about_the_user(known):
    assert "Paradiso" in str(known.recall("What did I do three weeks ago?", now=NOW, limit=1))
    assert known.recall("What do you know about me?")


def test_abstaining_can_be_turned_off_and_is_explained(known):
    query = "How do I tune a harpsichord?"
    assert (
        known.recall(query, now=NOW, abstain=False)
        == list(known.explain(query, now=NOW).withheld)
        != []
    )


def test_scores_are_chances_in_order(known):
    scores = [hit.score for hit in known.recall("concert", abstain=False)]
    assert scores == sorted(scores, reverse=True) and scores[-1] > 0 and scores[0] < 1


def test_explain_shows_each_retriever_and_can_leave_one_out(known):
    trace = known.explain("Which concert did I go to last month?", now=NOW, without=["graph"])
    assert set(trace.retrievers) == {"semantic", "keyword", "temporal", "type"}
    assert "Paradiso" in trace.retrievers["temporal"][0].text
    assert trace.plan["periods"] == "2026-05-01 up to 2026-06-01"
    assert trace.hits[0].scores["temporal"] > trace.hits[1].scores["temporal"]
    assert "encode" in trace.milliseconds


def test_rrf_and_the_reranker_are_selectable(known):
    assert "penicillin" in known.explain("my allergies", fusion="rrf").hits[0].text
    hit = first(known, "What am I allergic to?", effort="high")
    assert "penicillin" in hit.text and hit.scores["reranker"] > 0


@settings(suppress_health_check=[HealthCheck.too_slow])
@given(st.text() | st.text(alphabet="\"'`()*:-% AND OR my's 2026 before since\\\0"))
def test_any_text_is_a_safe_query(known, query):
    assert len(known.recall(query, limit=3, abstain=False)) <= 3


def test_the_question_at_the_end_of_a_long_paste_is_read(known):
    query = "log line without interest\n" * 2000 + "What is ERR_4021?"
    assert "export" in first(known, query, abstain=False).text


def test_filters_apply_before_the_limit(any_brain):
    brain = any_brain
    for number in range(4):
        brain.remember(f"Deploy runbook {number} covers the deploy of region {number}.", at=NOW)
    marks = {"tags": ["ops"], "metadata": {"level": 3, "by": {"team": "core"}}}
    old = NOW - timedelta(days=50)
    brain.scoped(agent_id="bot").remember(
        "I like a quiet deploy.", type="preference", at=old, **marks
    )
    for asked in (
        {"types": ["preference"]},
        {"tags": ["ops"]},
        {"where": {"level": {"$gte": 2}, "by.team": "core"}},
        {"where": {"OR": [{"level": 9}, {"level": {"in": [3]}}]}},
        {"agents": ["bot"]},
        {"until": NOW - timedelta(days=1)},
    ):
        [hit] = brain.recall("deploy runbook", limit=1, abstain=False, **asked)
        assert "quiet" in hit.text, asked
    assert brain.recall("deploy", where={"level": "3"}) == []
    assert "quiet" not in str(brain.scoped(agent_id="other").recall("quiet deploy"))


@pytest.mark.parametrize(
    "asked",
    [{"limit": 0}, {"kinds": ["note"]}, {"where": {"a": {"like": 1}}}, {"where": {"OR": 1}}],
)
def test_bad_arguments_are_refused_even_by_an_empty_store(brain, asked):
    with pytest.raises(WinnowedError):
        brain.recall("anything", **asked)


def test_a_session_can_be_favoured_or_left_out(brain):
    for session in "abc":
        tell(
            brain, f"How do I fix the flaky test in module {session}{session}?", session_id=session
        )
    for session in "abc":
        assert first(brain, "flaky test", session_id=session).session_id == session
    assert {hit.session_id for hit in brain.recall("flaky test", exclude_session="b")} == {"a", "c"}


def test_a_short_answer_is_found_through_the_question_before_it(brain):
    tell(
        brain,
        user("What did you call the boat?", name="Kim"),
        assistant("Marigold, in the end.", name="Raj"),
    )
    tell(brain, user("Is the boat insured?", name="Kim"), user("Lunch is at one.", name="Kim"))
    assert "Marigold, in the end." in texts(brain.recall("What did Raj call the boat?", limit=2))


def test_a_shared_space_is_read_only_when_asked_for(brain):
    brain.space("team").remember("The office door code changes on Mondays.")
    brain.remember("I cycle to the office.")
    assert "door" not in str(brain.recall("office door code"))
    hits = brain.recall("office door code", spaces=["team"])
    assert "door" in hits[0].text and hits[0].space == "team"


def test_the_command_shows_hits_and_their_reasons(brain, cli):
    brain.remember("I keep bees.")
    assert (
        "bees"
        in cli("recall", "bees", "--type", brain.recall("bees")[0].type, "--json").json[0]["text"]
    )
    assert "keyword" in cli("recall", "bees", "--explain").out
    refused = cli("recall", "bees", "--where", "{")
    assert refused.code != 0 and "JSON" in refused.err


def test_the_name_that_is_asked_about_leads_its_lookalikes_though_archived(brain):
    [old] = brain.extract("The Quillon service listens on port 4410.", at="2025-01-06").memories
    brain.consolidate(now="2026-01-05")
    names = ["Arbalest", "Brigand", "Culverin", "Dromond", "Falchion", "Glaive", "Halberd"]
    for number, name in enumerate(names):
        brain.remember(f"The {name} service listens on port {5000 + number}.", at="2026-01-06")
    assert brain.get(old.id).status == "archived"
    assert brain.recall("Which port does the Quillon service use?", now=NOW)[0].id == old.id
