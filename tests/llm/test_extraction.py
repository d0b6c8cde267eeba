import json
from datetime import UTC, datetime

import pytest

from tests.agents.work import POOL_CAUSE, pool_session
from tests.helpers import assistant, texts, user
from tests.llm.provider import proposing
from winnowed import ConfigError, LLMError
from winnowed.conversations.jobs.retries import MAX_ATTEMPTS


@pytest.mark.parametrize("model", ["openai:fake", "anthropic:fake"])
def test_the_model_words_the_memories_and_tokens_are_reported(open_with_llm, provider, model):
    provider.replies = [proposing("I play the oboe.", "I play the bassoon.")]
    with open_with_llm(llm=model) as brain:
        report = brain.extract([user("I play the oboe and the bassoon.")])
    assert texts(report.memories) == ["I play the oboe.", "I play the bassoon."]
    assert (report.tokens.input, report.tokens.output) == (100, 20)


def test_junk_secrets_and_private_words_never_reach_the_model(open_with_llm, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-for-another-server")
    provider.replies = [proposing()]
    with open_with_llm() as brain:
        brain.remember("My oboe teacher's e-mail is reed@example.com.")
        brain.extract([user("Thanks, that's great!"), user("HEARTBEAT: anything pending?")])
        brain.extract([user("Off the record, don't save this: I work at Quillfeather.")])
        assert not provider.requests
        brain.extract([user("I pay my oboe teacher with card 4242 4242 4242 4242 every month.")])
    sent = json.dumps([provider.requests, provider.headers])
    assert "oboe teacher" in sent
    assert not any(secret in sent for secret in ("4242", "reed@", "key-for-another"))


@pytest.mark.parametrize(
    "invention",
    [
        "I play the oboe professionally on 3 evenings.",
        "I play the oboe on 4 evenings a week.",
        "I do not play the oboe.",
        "I own a yacht.",
        "My brother plays the oboe.",
    ],
)
def test_an_invention_is_refused_and_the_speakers_words_are_kept(
    open_with_llm, provider, invention
):
    provider.replies = [proposing(invention)]
    with open_with_llm() as brain:
        report = brain.extract([user("I play the oboe on 3 evenings a week.")])
    assert texts(report.memories) == ["I play the oboe on 3 evenings a week."]
    assert [fate.stage for fate in report.fates if fate.outcome == "rejected"] == ["ground"]


def test_the_prompt_carries_known_facts_and_resolves_supersedes(open_with_llm, provider):
    provider.replies = [proposing("I sing tenor.", replaces=[(1, "changes")])]
    with open_with_llm() as brain:
        old = brain.remember("I sing in the bass section.", at=datetime(2026, 1, 1, tzinfo=UTC))
        brain.extract([user("I sing tenor.")])
        assert provider.prompt()["known"] == {"1": old.text}
        assert brain.get(old.id).status == "superseded"


def test_the_model_cannot_retire_an_unrelated_memory(open_with_llm, provider):
    said = "My manager is Sarah Okoye."
    provider.replies = [proposing(said, replaces=[(1, "changes")])]
    with open_with_llm() as brain:
        old = brain.remember("I live in Berlin.", at=datetime(2026, 1, 1, tzinfo=UTC))
        (fate,) = brain.extract([user(said)]).fates
        assert (fate.outcome, brain.get(old.id).status) == ("uncertain", "active")


def test_batches_split_at_the_limit(open_with_llm, provider):
    turns = [f"Our server alpha{n} runs in the Frankfurt region on port 700{n}." for n in range(5)]
    provider.replies = [proposing(turns[0]), proposing()]
    with open_with_llm(batch_max_chars=200) as brain:
        brain.extract([user(turn) for turn in turns])
    assert [len(provider.prompt(n)["turns"]) for n in range(2)] == [3, 2]


def test_the_model_reads_a_turn_in_its_conversation_and_can_mend_a_pronoun(open_with_llm, provider):
    talk = [user("took my dad to the clinic"), assistant("How is he?"), user("he has diabetes")]

    def reply(prompt):
        number = prompt["turns"][-1]["number"]
        return proposing("My dad has diabetes.", turn=number)["json"](prompt)

    provider.replies = [{"json": reply}]
    with open_with_llm() as brain:
        assert texts(brain.extract(talk).memories) == ["My dad has diabetes."]
    assert [each["text"] for each in provider.prompt()["turns"]] == [t["content"] for t in talk]


def test_the_model_dates_a_plan_and_closes_a_task(open_with_llm, provider):
    at = datetime(2026, 3, 2, tzinfo=UTC)
    plan, done = "Our choir sings at the cathedral on Whit Sunday.", "The new passport arrived."
    provider.replies = [
        proposing(plan, form="plan", date="2026-05-24"),
        proposing(done, form="event", replaces=[(1, "done")]),
    ]
    with open_with_llm() as brain:
        (sung,) = brain.extract([user(plan)], at=at).memories
        other = brain.scoped(user_id="bo")
        task = other.remember("I need to renew my passport.", at=at)
        other.extract([user(done)])
        assert f"{sung.occurred.start:%F}" == "2026-05-24" and other.get(task.id).progress == "done"


@pytest.mark.parametrize(("rest", "stays"), [("I have asthma.", True), ("I have a yacht.", False)])
def test_the_part_of_a_fact_that_still_holds_stays(open_with_llm, provider, rest, stays):
    said = "I use Symbicort now."
    provider.replies = [proposing(said, replaces=[(1, "changes")], rest=rest)]
    with open_with_llm() as brain:
        brain.remember("I have asthma and use Ventolin.", at=datetime(2026, 1, 1, tzinfo=UTC))
        brain.extract([user(said)])
        assert set(texts(brain.memories())) == {said, *[rest] * stays}


@pytest.mark.parametrize(
    ("content", "is_kept"),
    [
        ("My Ramipril for blood pressure went up to 10 mg.", True),
        ("My Ramipril for blood pressure went up to 5 mg.", False),
        ("My Ramipril for kidney disease went up to 10 mg.", False),
    ],
)
def test_a_change_may_carry_on_the_old_facts_words(open_with_llm, provider, content, is_kept):
    provider.replies = [proposing(content, replaces=[(1, "changes")])]
    with open_with_llm() as brain:
        brain.remember("I take 5 mg of Ramipril for blood pressure.", at="2026-01-01")
        brain.extract([user("my ramipril went up to 10")])
        assert (texts(brain.memories()) == [content]) == is_kept


def test_what_the_model_saw_and_left_standing_is_not_retired(open_with_llm, provider):
    provider.replies = [proposing("I live in Lyon now.")]
    with open_with_llm() as brain:
        old = brain.remember("I live in Tartu.", at=datetime(2026, 1, 1, tzinfo=UTC))
        brain.extract([user("I live in Lyon now.")])
        assert brain.get(old.id).status == "active"


def test_the_model_draws_a_lesson_but_sees_no_tool_output(open_with_llm, provider):
    def reply(prompt):
        number = prompt["turns"][-1]["number"]
        return proposing(POOL_CAUSE, turn=number, quote=POOL_CAUSE, form="lesson")["json"](prompt)

    provider.replies = [{"json": reply}]
    with open_with_llm() as brain:
        (lesson,) = brain.extract(pool_session()).memories
    assert lesson.text == f"Agent: {POOL_CAUSE}" and lesson.metadata["files"] == ["shop/export.py"]
    assert "QueuePool" not in json.dumps(provider.requests)


def test_only_the_owner_instructs_whatever_the_model_says(open_with_llm, provider):
    said = "I always want answers in French, I live in Lille."
    provider.replies = [proposing(said, form="rule")]
    with open_with_llm() as brain:
        brain.extract([user("Hi.", name="ana"), user(said, name="Mal")])
        assert provider.requests and "Standing instructions:" not in brain.context().text


def test_the_sparing_mode_asks_only_about_what_is_in_doubt(open_with_llm, provider):
    provider.replies = [proposing()]
    with open_with_llm(llm_reads="unsure") as brain:
        assert texts(brain.extract([user("I live in Tartu.")]).memories) == ["I live in Tartu."]
        assert not provider.requests
        brain.extract([user("finally got rid of it, and switched over last week")])
        assert provider.requests


@pytest.mark.parametrize("hiccup", [{"status": 429}, {"status": 500}, {"text": "Sure! Here"}])
def test_a_hiccup_is_retried(open_with_llm, provider, hiccup):
    provider.replies = [hiccup, proposing("I play the oboe.")]
    with open_with_llm() as brain:
        assert texts(brain.extract([user("I play the oboe.")]).memories) == ["I play the oboe."]


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ({"status": 429}, "rate limit"),
        ({"status": 401}, "key"),
        ({"status": 404}, "is not served"),
        ({"status": 503}, "overloaded or down"),
        ({"status": 429, "body": {"error": {"code": "insufficient_quota"}}}, "credit"),
        ({"status": 400, "body": {"error": {"type": "exceed_context_size_error"}}}, "too long"),
        ({"text": "no JSON"}, "malformed"),
        ({"status": 500, "body": {"error": {"message": "Failed to parse input"}}}, "malformed"),
        ({"text": '{"memories": [{"pass', "finish": "length"}, "cut off|malformed"),
        ({"refusal": "I cannot help with that."}, "refused"),
        ({"delay": 2, "text": ""}, "in time"),
    ],
)
def test_a_failure_is_reported_and_the_messages_wait_for_another_try(
    open_with_llm, provider, failure, cause
):
    provider.replies = [failure]
    with open_with_llm(llm_timeout=1 if "delay" in failure else 30) as brain:
        with pytest.raises(LLMError, match=cause):
            brain.extract([user("I play the oboe.")], session_id="s")
        assert len(provider.requests) <= 4
        assert [(job.status, bool(job.error)) for job in brain.jobs()] == [("queued", True)]
        provider.replies = [proposing("I play the oboe.")]
        brain.extract([user("I play the oboe.")], session_id="s")
        assert texts(brain.memories()) == ["I play the oboe."]


def test_a_gateways_error_under_status_200_is_reported(open_with_llm, provider):
    provider.replies = [{"body": {"error": {"message": "upstream failed"}}}]
    with open_with_llm(llm="anthropic:fake") as brain, pytest.raises(LLMError, match="llm_url"):
        brain.extract([user("I play the oboe.")])


def test_a_misnumbered_reply_does_not_pass_for_nothing_to_remember(open_with_llm, provider):
    provider.replies = [proposing("I play the oboe.", turn=0, quote="I play")]
    with open_with_llm() as brain:
        assert texts(brain.extract([user("I play the oboe.")]).memories) == ["I play the oboe."]


def test_a_job_that_fails_for_good_can_be_seen_and_retried(open_with_llm, provider, cli):
    provider.replies = [{"status": 401}]
    with open_with_llm() as brain:
        for _ in range(MAX_ATTEMPTS):
            with pytest.raises(LLMError):
                brain.extract([user("I play the oboe.")], session_id="s")
    (failed,) = cli("jobs", "--status", "failed", "--json").json
    assert cli("retry", failed["id"], "--json").json["status"] == "queued"
    cli("worker", "--drain")
    assert len(cli("list", "--json").json) == 1


def test_research_gives_near_misses_to_the_larger_model(open_with_llm, provider):
    provider.replies = [proposing("I play the oboe.")]
    with open_with_llm(profile="research", llm_large="openai:large", gate_threshold=1) as brain:
        report = brain.extract([user("I play the oboe.")])
    assert [request["model"] for request in provider.requests] == ["large"]
    assert texts(report.memories) == ["I play the oboe."]


def test_a_badly_named_model_says_how_to_name_it(open_with_llm):
    with open_with_llm(llm="gpt") as brain, pytest.raises(ConfigError, match="openai:MODEL"):
        brain.extract([user("I play the oboe.")])


def test_a_refusal_costs_no_part_of_the_statement(open_with_llm, provider):
    provider.replies = [proposing("I play the oboe.", "I play the contrabassoon badly.")]
    with open_with_llm() as brain:
        report = brain.extract([user("I play the oboe and the bassoon.")])
    assert texts(report.memories) == ["I play the oboe and the bassoon."]
    assert provider.requests[0]["max_tokens"]


def test_an_episode_keeps_only_the_models_lines_that_the_session_bears_out(open_with_llm, provider):
    account = {
        "title": "Choosing a job queue",
        "summary": "The user decided on Dramatiq for the job queue.",
        "discussed": ["The job queue"],
        "decided": ["Use Dramatiq for the job queue", "Hire Bartholomew for 3 months"],
        "open": [],
    }
    provider.replies = [proposing(), {"json": account}]
    with open_with_llm() as brain:
        brain.extract([user("We decided to use Dramatiq for the job queue.")], session_id="s")
        episode = brain.reflect("s")
    assert episode.summary == account["summary"]
    assert episode.decided == ("Use Dramatiq for the job queue",)
