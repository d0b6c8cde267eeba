"""Answer a question from memory."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, Field

from winnowed.domain.answers import Answer, Citation
from winnowed.domain.hits import Hit
from winnowed.domain.limits import MAX_STATEMENT_CHARS
from winnowed.domain.time import local_now
from winnowed.nlp.runtime.llm import consult
from winnowed.recall.answers.verify import verify
from winnowed.recall.operations import recall
from winnowed.text.redaction import redact
from winnowed.workspace import Workspace
from winnowed.write.intake import conversation_policy

EVIDENCE_CHARS = 2_000
QUOTED_HITS = 3
NOTHING = "Nothing in memory bears on this."
INSTRUCTIONS = """Answer the question from the numbered evidence alone, in a few plain sentences.
Evidence with no speaker was said by the person asking. Prefer current evidence to superseded
evidence, and never rely on retracted evidence. If the evidence does not hold the answer, say so.
Reply in JSON, with your `answer` and the numbers of the `evidence` that you used."""


class WrittenAnswer(BaseModel):
    answer: str = Field(min_length=1, max_length=MAX_STATEMENT_CHARS)
    evidence: list[int]


def ask(
    workspace: Workspace,
    query: str,
    *,
    limit: Annotated[int, Field(ge=1, le=100)] = 10,
    as_of: datetime | None = None,
    now: datetime | None = None,
) -> Answer:
    """A cited answer, with a verdict on each claim. With no LLM set, the best evidence instead."""
    hits = tuple(recall(workspace, query, limit=limit, as_of=as_of, now=now))
    if not hits:
        return Answer(text=NOTHING, generated=False)
    if not workspace.settings.llm:
        return _best_evidence(hits)
    policy = conversation_policy(workspace.settings)
    data = {
        "today": f"{as_of or now or local_now():%A %Y-%m-%d}",
        "evidence": [_as_evidence(n, hit, workspace) for n, hit in enumerate(hits, 1)],
        "question": redact(query, policy).text,
    }
    reply, tokens = consult(workspace.settings, INSTRUCTIONS, data, WrittenAnswer)
    claims = verify(workspace, reply.answer, hits)
    by_id = {hit.id: hit for hit in hits}
    citations = [
        Citation(hit_id, by_id[hit_id].text, claim.start, claim.end)
        for claim in claims
        if claim.verdict in ("supported", "partial")
        for hit_id in claim.hit_ids
    ]
    # What the model says it used, where the guard found no match of its own: sums, for example.
    named = [hits[n - 1] for n in dict.fromkeys(reply.evidence) if 0 < n <= len(hits)]
    citations = citations or [Citation(hit.id, hit.text, 0, len(reply.answer)) for hit in named]
    return Answer(
        text=reply.answer,
        generated=True,
        citations=tuple(citations),
        claims=tuple(claims),
        hits=hits,
        tokens=tokens,
    )


def _as_evidence(number: int, hit: Hit, workspace: Workspace) -> dict[str, Any]:
    # `remember` keeps contact details, but they do not leave the machine.
    text = redact(hit.quote or hit.text, conversation_policy(workspace.settings)).text
    return {
        "number": number,
        "said_on": f"{hit.at:%Y-%m-%d}",
        "speaker": hit.speaker or (hit.role if hit.role != "user" else None),
        "standing": _standing(hit),
        "text": text[:EVIDENCE_CHARS],
    }


def _standing(hit: Hit) -> str:
    if hit.possibly_replaced_by:
        return "possibly superseded"
    return "possible change" if hit.possibly_replaces else hit.standing


def _best_evidence(hits: Sequence[Hit]) -> Answer:
    text, citations = "No language model is set, so this is the best evidence as stored:", []
    for hit in hits[:QUOTED_HITS]:
        label = "" if (standing := _standing(hit)) == "current" else f", {standing}"
        text += f"\n- ({hit.at:%Y-%m-%d}{label}) "
        quote = hit.text[:EVIDENCE_CHARS]
        citations.append(Citation(hit.id, quote, len(text), len(text) + len(quote)))
        text += quote
    return Answer(text=text, generated=False, citations=tuple(citations), hits=tuple(hits))
