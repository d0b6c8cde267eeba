"""Extraction by a language model, which reads turns in their conversation and is not trusted."""

from collections.abc import Iterator, Sequence

from winnowed.domain.findings import Candidate, Finding, Rejection, Span
from winnowed.domain.messages import Message
from winnowed.domain.reports import TokenUse
from winnowed.nlp.runtime.llm import consult
from winnowed.workspace import Workspace
from winnowed.write.lessons.exchanges import exchanges_in
from winnowed.write.llm.prompt import INSTRUCTIONS, Proposals, batches, prompt_data
from winnowed.write.llm.proposals import TurnContext, guard_proposals
from winnowed.write.llm.showing import ByMessage, known_facts, shown, to_read


def rewrite_findings(
    workspace: Workspace, findings: Sequence[Finding], talk: Sequence[Message]
) -> tuple[list[Finding], TokenUse]:
    """The model's statements replace the local ones. `talk` holds the turns before too."""
    found: dict[str, list[Finding]] = {}
    for finding in findings:
        found.setdefault(finding.span.message.key if finding.span else "", []).append(finding)
    exchanges = [each for each in exchanges_in(talk) if each.steps and each.closing]
    closed_by = {each.closing.key: each for each in exchanges if each.closing}
    tokens, rewritten = TokenUse(), dict(found)
    for model, keys in _passes(workspace, found, to_read(workspace, found, exchanges)):
        for batch in batches(
            shown(workspace, talk, found, keys), workspace.settings.batch_max_chars
        ):
            known = known_facts(workspace, batch, found)
            data = prompt_data(batch, known)
            reply, used = consult(workspace.settings, INSTRUCTIONS, data, Proposals, model=model)
            tokens += used
            places = [at for at, each in enumerate(batch) if each.is_read]
            # If the model lost count, its silence on a turn is no verdict.
            is_misnumbered = any(not 0 < each.turn <= len(places) for each in reply.memories)
            for number, at in enumerate(places, 1):
                key = batch[at].message.key
                proposals = [each for each in reply.memories if each.turn == number]
                local = [each for each in found[key] if isinstance(each, Candidate)]
                context = TurnContext(
                    workspace, batch[at], batch[:at], known, local, closed_by.get(key)
                )
                if proposals or not is_misnumbered:
                    rewritten[key] = _merged(found[key], list(guard_proposals(context, proposals)))
    return [each for own in rewritten.values() for each in own], tokens


def _passes(
    workspace: Workspace, found: ByMessage, keys: set[str]
) -> Iterator[tuple[str | None, set[str]]]:
    """In research, the turns in which the reader found nothing go to the larger model."""
    settings = workspace.settings
    larger = settings.llm_large if settings.profile == "research" else None
    missed = {
        key for key in keys if larger and not any(isinstance(f, Candidate) for f in found[key])
    }
    yield settings.llm, keys - missed
    yield larger, missed


def _merged(local: Sequence[Finding], proposed: Sequence[Candidate | Rejection]) -> list[Finding]:
    """Requests to forget stay as the reader found them, and so does its account of the rest."""
    taken = [each.span for each in proposed if isinstance(each, Candidate) and each.span]

    def is_taken(span: Span | None) -> bool:
        return any(each.overlaps(span) for each in taken)

    rest: list[Finding] = []
    for each in local:
        if isinstance(each, Candidate) and each.span and not is_taken(each.span):
            rest.append(Rejection(each.span, "extract", "the language model saw nothing lasting"))
        elif not isinstance(each, Candidate | Rejection) or not is_taken(each.span):
            rest.append(each)
    return sorted([*rest, *proposed], key=lambda each: each.span.start if each.span else 0)
