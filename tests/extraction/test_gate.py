import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import assistant, texts, user
from winnowed import Brain, WinnowedError
from winnowed.domain.calibration import sweep
from winnowed.write.extraction.gate import gate_for
from winnowed.write.extraction.reading import read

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


@given(AWKWARD)
def test_clauses_lie_in_order_outside_what_was_screened(text):
    reading = read(text)
    own = [(c.start, c.end) for c in reading.clauses if c.host is None]
    spans = sorted(own + [(region.start, region.end) for region in reading.screened])
    edges = [edge for span in spans for edge in span]
    assert own == sorted(own)
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
    verdicts = gate_for("no-such-encoder").judge(reading, None)
    assert [0 <= verdict.score <= 1 for verdict in verdicts] == [True] * len(reading.clauses)


def test_an_encoder_with_no_head_is_judged_by_words():
    gate = gate_for("someone/another-encoder")
    scores = [gate.judge(read(text), None)[0].score for text in KEEP + JUNK]
    assert [score >= 0.4 for score in scores] == [True] * len(KEEP) + [False] * len(JUNK)


def test_streaming_and_batch_agree(brain):
    turns = [
        user("My aunt Zofia is a pilot."),
        assistant("Where does she live?"),
        user("She lives in Gdynia."),
        assistant("And what is your job?"),
        user("Optician"),
        user("Let's pretend we are pirates."),
        *[assistant("Arr."), user("Onward!")] * 9,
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
    assert "My aunt Zofia lives in Gdynia." in texts(stream.memories())
    assert not any("galleon" in text for text in texts(stream.memories()))


def test_a_name_does_not_make_a_task_small_talk(brain):
    said = [
        "I am staring at a blank screen.",
        "My phone is about to die.",
        "I like the second one.",
    ]
    turns = [turn for text in said for turn in (user(text, name="Ana"), assistant("Try again."))]
    assert not brain.extract(turns).memories


def test_a_long_message_is_read_to_its_end_and_reported_briefly(brain):
    job = brain.extract([user("Make it bold. " * 300 + "\n\nI'm allergic to latex.")])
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
