"""The language-model extractor. It sees only what passed the gate, and is not trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from winnowed.config import SECOND_PASS_FLOOR
from winnowed.domain.attributes import CATEGORIES
from winnowed.domain.findings import Candidate, Finding, Rejection, Resolves
from winnowed.domain.memory import Memory
from winnowed.domain.reports import TokenUse
from winnowed.models.llm import consult
from winnowed.store import artifacts, memories
from winnowed.store.schema.memories import memories as memory_table
from winnowed.text.redaction import redact
from winnowed.text.support import support
from winnowed.text.terms import terms
from winnowed.workspace import Workspace
from winnowed.write.extraction import describe_statement
from winnowed.write.grounding import ground_rewording
from winnowed.write.intake import conversation_policy
from winnowed.write.llm.prompt import (
    INSTRUCTIONS,
    Passage,
    Proposal,
    Proposals,
    batches,
    prompt_data,
)

RELATED_PER_PASSAGE = 3
MOST_RELATED = 30
MOST_ARTIFACTS = 5
ARTIFACT_CHARS = 200
MOST_TAGS = 3


def rewrite_findings(
    workspace: Workspace, findings: Sequence[Finding]
) -> tuple[list[Finding], TokenUse]:
    """Replace the local extractor's candidates with the model's. The rest stay as they are."""
    settings = workspace.settings
    first = {
        place: Passage(found.span, found)
        for place, found in enumerate(findings)
        if isinstance(found, Candidate) and found.span
    }
    passes = [(first, settings.llm)]
    if settings.profile == "research":
        passes.append((_near_misses(workspace, findings), settings.llm_large or settings.llm))

    rewritten: list[list[Finding]] = [[found] for found in findings]
    tokens = TokenUse()
    for passages, model in passes:
        places, fresh = iter(passages), list[Candidate]()
        for batch in batches(list(passages.values()), settings.batch_max_chars):
            known, openings = _background(workspace, batch, fresh)
            data = prompt_data(batch, known, openings)
            reply, used = consult(settings, INSTRUCTIONS, data, Proposals, model=model)
            tokens += used
            is_misnumbered = any(not 0 < each.passage <= len(batch) for each in reply.memories)
            for number, passage in enumerate(batch, 1):
                place = next(places)
                proposals = [each for each in reply.memories if each.passage == number]
                # If the model lost count, its silence on a passage is no verdict.
                if proposals or not is_misnumbered:
                    rewritten[place] = list(
                        _settle(workspace, passage, proposals, known, findings[place])
                    )
                fresh += [each for each in rewritten[place] if isinstance(each, Candidate)]
    return [found for each in rewritten for found in each], tokens


def _settle(
    workspace: Workspace,
    passage: Passage,
    proposals: Sequence[Proposal],
    known: Sequence[Memory | Candidate],
    local: Finding,
) -> Iterator[Finding]:
    if not proposals:
        skipped = Rejection(passage.span, "extract", "the language model saw nothing lasting")
        yield skipped if isinstance(local, Candidate) else local
        return
    judged = [
        ground_rewording(workspace, _candidate(workspace, passage, proposal, known), passage.span)
        for proposal in proposals
    ]
    refused = [each for each in judged if isinstance(each, Rejection)]
    accepted = [each for each in judged if isinstance(each, Candidate)]
    yield from refused
    # A refusal must not cost a true statement: the speaker's own words stand in for the model's.
    retold = " ".join(each.text for each in accepted)
    if refused and isinstance(local, Candidate) and support(local.text, retold).coverage < 1:
        yield local
    else:
        yield from accepted


def _candidate(
    workspace: Workspace, passage: Passage, proposal: Proposal, known: Sequence[Memory | Candidate]
) -> Candidate:
    draft = passage.draft
    text = redact(" ".join(proposal.content.split()), conversation_policy(workspace.settings)).text
    if draft.speaker and draft.speaker not in text:
        text = f"{draft.speaker}: {text}"
    category = proposal.category if proposal.category in CATEGORIES else draft.category
    if category == "instruction" and not passage.span.message.owner:
        category = "other"
    tags = (tag.strip().lower()[:40] for tag in proposal.tags[:MOST_TAGS])
    # The local wording keeps cues such as "now" that reconciling needs, if it says the same.
    same = set(terms(draft.text)) <= set(terms(text))
    return replace(
        draft,
        text=text,
        statement=draft.statement if same else text,
        type=proposal.type,
        category=category,
        tags=tuple(dict.fromkeys(filter(None, tags))),
        timing=draft.timing if same else describe_statement(workspace, text, draft.at).timing,
        resolves=_resolves(proposal, known),
    )


def _resolves(proposal: Proposal, known: Sequence[Memory | Candidate]) -> Resolves | None:
    asked = proposal.resolves
    target = known[asked.fact - 1] if asked and 0 < asked.fact <= len(known) else None
    return Resolves(target.id, asked.action) if asked and isinstance(target, Memory) else None


def _near_misses(workspace: Workspace, findings: Sequence[Finding]) -> dict[int, Passage]:
    passages = {}
    for place, found in enumerate(findings):
        is_refused = isinstance(found, Rejection) and found.stage == "gate"
        if isinstance(found, Rejection) and is_refused and (found.score or 0) >= SECOND_PASS_FLOOR:
            span, said = found.span, found.span.message
            draft = replace(
                describe_statement(workspace, span.text, said.at),
                span=span,
                speaker=None if said.owner else said.name or "Another speaker",
                authority="inferred",
                quality=found.score or 0,
                metadata=said.metadata,
            )
            passages[place] = Passage(span, draft)
    return passages


def _background(
    workspace: Workspace, batch: Sequence[Passage], fresh: Sequence[Candidate]
) -> tuple[list[Memory | Candidate], list[str]]:
    """This session's facts, the nearest stored facts, and how the session's artifacts open."""
    most = workspace.settings.session_context_max_facts
    active = memory_table.c.status == "active"
    session_id = batch[0].span.message.session_id
    in_session = memory_table.c.session_id == session_id
    with workspace.read() as tx:
        index = workspace.index(tx)
        nearest = [
            memory_id
            for passage in batch
            for memory_id, _ in index.similar_memories(
                passage.draft.vector, passage.draft.text, RELATED_PER_PASSAGE
            )
        ]
        session = memories.find(tx, active, in_session, limit=most, newest_first=True)[::-1]
        chosen = memory_table.c.id.in_(list(dict.fromkeys(nearest))[:MOST_RELATED])
        related = memories.find(
            tx, active, chosen, ~in_session | memory_table.c.session_id.is_(None)
        )
        roots = list(artifacts.roots_in_session(tx, session_id))[-MOST_ARTIFACTS:]
        openings = [
            chain[-1].text[:ARTIFACT_CHARS] for chain in artifacts.chains(tx, roots).values()
        ]
    so_far: list[Memory | Candidate] = [*session, *fresh]
    recent = so_far[-most:] if most else []
    # `remember` keeps contact details, but they do not leave the machine.
    policy = conversation_policy(workspace.settings)
    known = [replace(fact, text=redact(fact.text, policy).text) for fact in (*related, *recent)]
    return known, openings
