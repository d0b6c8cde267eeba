from datetime import UTC, datetime

import pytest

FACTS = (
    "I prefer vitest over jest.",
    "I take 10 mg of lisinopril daily.",
    "My brother lives in Osaka.",
    "I'm not allergic to shellfish.",
    "My manager is Ilse Varga.",
)


@pytest.mark.parametrize(
    ("answer", "verdicts"),
    [
        ("You prefer vitest over jest.", ["supported"]),
        ("Every day you have 10 mg of lisinopril.", ["supported"]),
        ("Your brother resides in Osaka.", ["supported"]),
        ("You prefer jest over vitest.", ["contradicted"]),
        ("You take 20 mg of lisinopril daily.", ["contradicted"]),
        ("You are allergic to shellfish.", ["contradicted"]),
        ("Your manager is Ilse Varga, and you own a yacht.", ["supported", "unsupported"]),
        ("Your brother lives in Kyoto.", ["contradicted"]),
        ("You live in Osaka.", ["partial"]),
        ("You take lisinopril daily with breakfast.", ["partial"]),
    ],
)
def test_each_claim_gets_a_verdict(brain, answer, verdicts):
    for fact in FACTS:
        brain.remember(fact)
    hits = [hit for fact in FACTS for hit in brain.recall(fact, limit=1)]
    assert [claim.verdict for claim in brain.verify(answer, hits)] == verdicts


def test_a_superseded_hit_supports_only_the_past(any_brain):
    any_brain.remember("I live in Bergen.", at=datetime(2024, 1, 1, tzinfo=UTC))
    any_brain.remember("I live in Aarhus.", at=datetime(2026, 1, 1, tzinfo=UTC))
    hits = any_brain.recall("Where did I live before? Bergen?")
    claims = any_brain.verify("You live in Bergen. You lived in Bergen.", hits)
    assert [claim.verdict for claim in claims] == ["contradicted", "supported"]


def test_without_a_model_the_answer_is_the_evidence_and_says_so(any_brain):
    assert "Nothing" in any_brain.ask("Who is my manager?").text
    memory = any_brain.remember("My manager is Ilse Varga.")
    answer = any_brain.ask("Who is my manager?")
    (citation,) = answer.citations
    assert not answer.generated
    assert "No language model" in answer.text
    assert (citation.hit_id, answer.text[citation.start : citation.end]) == (memory.id, memory.text)


def test_a_models_answer_is_cited_and_checked(open_with_llm, provider):
    text = "Your manager is Ilse Varga. She owns a yacht."
    provider.replies = [{"json": {"answer": text, "evidence": [1, 9]}}]
    with open_with_llm() as brain:
        memory = brain.remember("My manager is Ilse Varga.")
        answer = brain.ask("Who is my manager? Write to me at ana@example.com")
    assert [claim.verdict for claim in answer.claims] == ["supported", "unsupported"]
    assert [citation.hit_id for citation in answer.citations] == [memory.id]
    assert "ana@" not in provider.prompt()["question"]
