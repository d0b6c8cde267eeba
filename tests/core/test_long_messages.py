from tests.helpers import texts, user

FILLER = "The harbour was quiet that evening, and the last ferry had already left. " * 700


def test_a_very_long_message_is_kept_whole_and_its_own_words_are_read(brain):
    said = (
        f"I am allergic to cashews.\n{FILLER}The lighthouse at Skerryvore blinked. {FILLER}"
        f"My daughter is called Ottilie. {FILLER}Please sum it up."
    )
    job = brain.extract([user(said)], session_id="s")
    assert brain.transcript("s")[0].text == said
    kept = " ".join(texts(brain.memories()))
    assert all(word in kept for word in ("cashews", "Ottilie"))
    for memory in brain.memories():
        (source,) = memory.sources
        assert said[source.start : source.end].rstrip(".") in memory.text
    assert any("very long message" in fate.reason for fate in job.fates)
    assert brain.recall("Skerryvore")[0].kind == "message"
