"""Artifacts as callers see them: numbered, with their diffs and links."""

import difflib
from collections.abc import Iterable

from winnowed.artifacts.chains import Chain, title_of
from winnowed.domain.artifacts import Artifact, ArtifactKind, Mention, Version
from winnowed.domain.memory import Memory
from winnowed.domain.paging import PageSize, Position
from winnowed.errors import NotFoundError
from winnowed.store import artifacts, episodes, memories, messages
from winnowed.store.transaction import Transaction
from winnowed.workspace import Workspace

# difflib is quadratic at worst. Past this, the changed stretch is shown as replaced whole.
MAX_COMPARED_LINES = 3_000


def list_artifacts(
    workspace: Workspace,
    *,
    kind: ArtifactKind | None = None,
    session_id: str | None = None,
    limit: PageSize = 100,
    offset: Position = 0,
) -> list[Artifact]:
    """The newest version of each work product, the last changed first. See also `history`."""
    with workspace.read() as tx:
        roots = artifacts.latest_roots(tx, kind, session_id, limit, offset)
        found = artifacts.chains(tx, roots)
        return [_present(tx, found[root], len(found[root])) for root in roots if root in found]


def get_artifact(tx: Transaction, artifact_id: str) -> Artifact:
    chain = chain_of(tx, artifact_id)
    return _present(tx, chain, [version.id for version in chain].index(artifact_id) + 1)


def artifact_history(tx: Transaction, artifact_id: str) -> list[Artifact]:
    chain = chain_of(tx, artifact_id)
    return [_present(tx, chain, number) for number in range(1, len(chain) + 1)]


def chain_of(tx: Transaction, artifact_id: str) -> Chain:
    for chain in artifacts.chains(tx, artifacts.roots_of(tx, [artifact_id])).values():
        if any(version.id == artifact_id for version in chain):
            return chain
    raise NotFoundError(f"No artifact has the id {artifact_id!r} here. `artifacts` lists them.")


def visible_versions(tx: Transaction, mentions: Iterable[Mention]) -> list[Version]:
    """The versions that were mentioned and can be seen, in the order they were made."""
    ids = {mention.artifact_id for mention in mentions}
    found = artifacts.chains(tx, artifacts.roots_of(tx, ids)).values()
    return sorted((v for chain in found for v in chain if v.id in ids), key=lambda v: v.id)


def unified_diff(old: str, new: str, number: int) -> str:
    before, after = old.splitlines(), new.splitlines()
    names = f"version {number - 1}", f"version {number}"
    if max(len(before), len(after)) <= MAX_COMPARED_LINES:
        return "\n".join(difflib.unified_diff(before, after, *names, lineterm=""))
    start = _common_lines(before, after)
    end = _common_lines(before[start:][::-1], after[start:][::-1])
    removed, added = before[start : len(before) - end], after[start : len(after) - end]
    hunk = f"@@ -{start + bool(removed)},{len(removed)} +{start + bool(added)},{len(added)} @@"
    changes = [*(f"-{line}" for line in removed), *(f"+{line}" for line in added)]
    return "\n".join([f"--- {names[0]}", f"+++ {names[1]}", hunk, *changes])


def _common_lines(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((n for n, (a, b) in pairs if a != b), min(len(one), len(other)))


def _present(tx: Transaction, chain: Chain, number: int) -> Artifact:
    version = chain[number - 1]
    mentions = artifacts.mentions_of(tx, [version.id])
    said = messages.by_keys(tx, {mention.message_key for mention in mentions})
    seen = {
        m.key for m in said if m.visibility != "withdrawn" and tx.scope.sees(m.agent_id, m.project)
    }
    mentions = [mention for mention in mentions if mention.message_key in seen]
    behind = [mention.message_key for mention in mentions if mention.action != "refers"]
    in_sessions = episodes.ids_in_sessions(tx, (mention.session_id for mention in mentions))
    return Artifact(
        id=version.id,
        root_id=version.root_id,
        version=number,
        latest=number == len(chain),
        kind=version.kind,
        title=title_of(chain[:number]),
        text=version.text,
        rationale=version.rationale,
        diff=unified_diff(chain[number - 2].text, version.text, number) if number > 1 else "",
        author=version.author,
        at=version.at,
        session_id=version.session_id,
        message_ids=(version.message_id,),
        mentions=tuple(mentions),
        memory_ids=tuple(memory.id for memory in standing_memories(tx, behind)),
        episode_ids=tuple(each for ids in in_sessions.values() for each in ids),
        agent_id=version.agent_id,
        project=version.project,
    )


def standing_memories(tx: Transaction, message_keys: Iterable[str]) -> list[Memory]:
    """The visible memories that came from these messages, and were not taken back."""
    return [
        memory
        for memory in memories.by_ids(tx, memories.ids_citing(tx, message_keys))
        if memory.status not in ("withdrawn", "retracted")
        and tx.scope.sees(memory.agent_id, memory.project)
    ]
