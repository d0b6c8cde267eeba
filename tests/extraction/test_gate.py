import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import assistant, texts, user
from tests.wordings import having, newcomer
from winnowed import Brain, WinnowedError
from winnowed.domain.calibration import sweep

KEEP = ["I have a twin sister.", "We deploy on Fridays.", "I'm a welder.", "I can't eat gluten."]
JUNK = ["Thanks a lot!", "Make it bold.", "What is a quasar?", "One second."]
PIECES = [
    *("I ", "my dog ", "and ", ", ", ". ", "? ", ": ", "\n", "\n\n", '"', "<a_b>", "</a_b>", "```"),
    *(
        "which I bought ",
        "he ",
        "it ",
        "Translate this",
        "as a ",
        "我",
        "é",
        "[photo]",
        "User:",
        "*",
    ),
]
AWKWARD = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=80)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with Brain(tmp_path_factory.mktemp("gate")) as opened:
        yield opened


@given(AWKWARD)
def test_any_text_is_read_and_its_memories_quote_it_in_order(engine, text):
    someone = newcomer(engine)
    job = someone.extract([user(f"I keep bees. {text}")], session_id="s")
    (message,) = someone.transcript("s")
    assert job.status == "done"
    assert all(0 <= fate.score <= 1 for fate in job.fates if fate.score is not None)
    spans = sorted({(s.start, s.end) for each in someone.memories(None) for s in each.sources})
    edges = [0, *(edge for span in spans for edge in span), len(message.text)]
    assert edges == sorted(edges)


def test_streaming_and_batch_agree(brain):
    turns = [
        user("My aunt Zofia is a pilot."),
        assistant("Where does she live?"),
        user("She lives in Gdynia."),
        assistant("And what is your job?"),
        user("Optician"),
        user("Let's pretend we are pirates."),
        *[assistant("Arr."), user("Onward!")] * 3,
        user("I own a galleon."),
        user("Back to reality. I take lithium."),
    ]
    turns = [turn | {"id": str(place)} for place, turn in enumerate(turns)]
    whole, stream = brain.scoped(user_id="whole"), brain.scoped(user_id="stream")
    batch = whole.extract(turns, session_id="s").fates
    streamed = [fate for turn in turns for fate in stream.extract([turn], session_id="s").fates]

    def summary(fates):
        return sorted((f.text, f.stage, f.outcome, f.score or 0) for f in fates)

    assert summary(batch) == summary(streamed)
    assert having(texts(stream.memories()), "Zofia|aunt", "Gdynia")


def test_a_name_does_not_make_a_task_small_talk(brain):
    said = ["Hang on, the page is still loading.", "I like the second one better."]
    turns = [turn for text in said for turn in (user(text, name="Ana"), assistant("Try again."))]
    assert not brain.extract(turns).memories


def test_a_long_message_is_read_to_its_end_and_reported_briefly(brain):
    job = brain.extract([user("What is a quasar? " * 200 + "\n\nI'm allergic to latex.")])
    assert texts(job.memories) == ["I'm allergic to latex."]
    assert len(job.fates) == 2


def test_the_threshold_setting_decides(store):
    with Brain(store, gate_threshold=0.0) as lax:
        assert lax.extract([user("Make the heading bold.")]).memories
    with Brain(store, user_id="other", profile="noisy") as strict:
        assert not strict.extract([user("Make the heading bold.")]).memories


@given(st.lists(st.tuples(st.integers(1, 20).map(lambda n: n / 20), st.booleans()), max_size=30))
def test_the_sweep_is_exact(more):
    scored = [(0.3, True), (0.6, False), *more]

    def f_score(threshold):
        kept = [wanted for score, wanted in scored if score >= threshold]
        return 2 * sum(kept) / (len(kept) + sum(wanted for _, wanted in scored))

    best = sweep(scored, 0.4, 1.0).best
    assert best.f_score == pytest.approx(max(f_score(score) for score, _ in scored))
    assert best.f_score == pytest.approx(f_score(best.threshold))


def test_calibrate_from_a_file(cli, tmp_path):
    file = tmp_path / "samples.jsonl"
    file.write_text("\n".join(json.dumps({"text": t, "keep": t in KEEP}) for t in KEEP + JUNK))
    result = cli("calibrate", file, "--json", env={"WINNOWED_GATE_THRESHOLD": "0"}).json
    assert result["current"]["refused"] == 0
    assert (result["best"]["recall"], result["best"]["refused"]) == (1, 1)

    file.write_text('{"text": "a", "keep": true}\n{"text": "b"}')
    outcome = cli("calibrate", file)
    assert outcome.code != 0
    assert "line 2" in outcome.err


def test_calibrate_from_decisions(store):
    with Brain(store, gate_threshold=1.0) as brain:
        with pytest.raises(WinnowedError, match="labelled samples"):
            brain.calibrate()
        job = brain.extract([user(text) for text in KEEP + JUNK])
        for fate in job.fates:
            if fate.text in KEEP and fate.outcome == "rejected":
                brain.rescue(fate.id)
        result = brain.calibrate()
    assert (result.keep, result.junk) == (4, 4)
    assert result.best.threshold < 1
    assert result.best.f_score == 1
