"""The artifact stage of `extract`: plan a batch's new versions, then write them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from winnowed.artifacts import chains
from winnowed.artifacts.detection import ArtifactDraft, SplitMessage, drafts_in
from winnowed.artifacts.files import file_changes, kind_of, text_after
from winnowed.artifacts.linking import Known, Link, link, named_by
from winnowed.artifacts.requests import WorkRequest
from winnowed.artifacts.splicing import spliced
from winnowed.domain.artifacts import EDITOR, Action, Mention, Version
from winnowed.domain.findings import Vector
from winnowed.domain.ids import new_id
from winnowed.domain.messages import Message
from winnowed.indexing.searchable import index_passages
from winnowed.store import artifacts, entries
from winnowed.store.derived import whole_user
from winnowed.store.transaction import Transaction
from winnowed.text.clipping import clip
from winnowed.text.terms import terms
from winnowed.text.tool_calls import ToolCall, is_coding
from winnowed.workspace import Workspace

RUN_UP = 12
"""How many messages back a version's request and reasons are looked for."""
SESSION_CANDIDATES = 12
OTHER_CANDIDATES = 8
_REASON_CHARS = 200


@dataclass(frozen=True, slots=True)
class ArtifactRevisions:
    versions: Sequence[Version] = ()
    mentions: Sequence[Mention] = ()
    vectors: dict[str, Vector] = field(default_factory=dict)
    """Of the newest version of each chain that grew."""


def plan_revisions(
    workspace: Workspace, batch: Sequence[Message], earlier: Sequence[Message]
) -> ArtifactRevisions:
    """Find what a batch of one session creates, updates and refers to. Nothing is written.

    Each message is judged on what came before it alone, so the size of a batch does not matter.
    """
    if not batch:
        return ArtifactRevisions()
    with workspace.read() as tx:
        planner = _Planner(tx, batch[0].session_id, [*earlier, *batch])
        for place in range(len(earlier), len(earlier) + len(batch)):
            planner.consider(place)
    grown = [planner.chains[root] for root in {version.root_id for version in planner.versions}]
    return ArtifactRevisions(
        planner.versions, list(planner.mentions), embed_chains(workspace, grown)
    )


def record_revisions(tx: Transaction, revisions: ArtifactRevisions) -> None:
    artifacts.insert(tx, revisions.versions)
    artifacts.add_mentions(tx, revisions.mentions)
    if roots := {version.root_id for version in revisions.versions}:
        index_chains(tx, artifacts.chains(whole_user(tx), roots).values(), revisions.vectors)


def embed_chains(workspace: Workspace, found: Sequence[chains.Chain]) -> dict[str, Vector]:
    """A vector for the newest version of each chain, from its title and opening alone."""
    passages = [chains.passage_of(chain) for chain in found]
    openings = [passage.text[: chains.OPENING_CHARS] for passage in passages]
    encoded = workspace.encoder.encode(openings) if openings else []
    return {passage.id: one.pool() for passage, one in zip(passages, encoded, strict=True)}


def index_chains(
    tx: Transaction, found: Iterable[chains.Chain], vectors: dict[str, Vector]
) -> None:
    """Make the newest version of each chain the one that recall finds."""
    for chain in found:
        entries.remove(tx, [version.id for version in chain[:-1]])
        index_passages(tx, [chains.passage_of(chain)], vectors)
        artifacts.set_keys(tx, chain[-1].root_id, chains.keys_of(chain))


class _Planner:
    """Walks a batch, seeing the stored chains together with the versions that it has planned."""

    def __init__(self, tx: Transaction, session_id: str, messages: Sequence[Message]) -> None:
        self.tx, self.turns = tx, [SplitMessage(message) for message in messages]
        self.touched = artifacts.roots_in_session(tx, session_id)
        self.chains: dict[str, list[Version]] = {}
        self.versions: list[Version] = []
        self.mentions: dict[Mention, None] = {}
        self.changes = {step.message.key: step.call for step in file_changes(messages)}
        self._phrases: dict[str, chains.Phrases] = {}

    def consider(self, place: int) -> None:
        turn = self.turns[place]
        message = turn.message
        if message.role == "tool":
            if change := self.changes.get(message.key):
                self._place_file(change, place)
            return
        before = self._run_up(place)
        drafts = drafts_in(turn, before)
        if drafts and is_coding(
            each.message for each in self.turns[max(0, place - RUN_UP) : place]
        ):
            # The work is in the files. What is shown beside them is a snippet, or a report.
            drafts = [d for d in drafts if d.kind != "code" and not self._has_changed(place)]
        for phrase in turn.request.mentions[:5]:
            words = set(terms(phrase))
            keys = chains.term_keys(words) if len(words) > 1 else set()
            if known := named_by(phrase, self._candidates(keys)):
                self._mention(known.chain[-1], "refers", message)
        for draft in drafts:
            self._place(draft, before)

    def _has_changed(self, place: int) -> bool:
        """Whether a file was changed since the user last spoke."""
        since = takewhile(lambda t: t.message.role != "user", reversed(self.turns[: place + 1]))
        return any(turn.message.key in self.changes for turn in since)

    def _place(self, draft: ArtifactDraft, before: Sequence[SplitMessage]) -> None:
        keys: set[int] = set()
        if draft.standalone or draft.request.repeats:
            keys = chains.sketch(chains.phrases(draft.text, draft.kind == "code"))
            keys |= chains.term_keys(set(terms(draft.heading)))
        # Two files of one message are never versions of each other.
        others = [k for k in self._candidates(keys) if k.chain[-1].message_key != draft.message.key]
        if self._splice(draft, others, before):
            return
        found = link(draft, others, self._phrases_of)
        is_first = found.action == "creates" if found else draft.request.edits
        if is_first and (example := self._adopt_example(draft, before)):
            found = Link("updates", example)
        if found is None:
            return
        if found.action == "refers" and found.target:
            self._mention(found.target, "refers", draft.message)
            return
        self._add(_version(draft, found.target), found.target, draft.message, before)

    def _splice(
        self, draft: ArtifactDraft, others: Sequence[Known], before: Sequence[SplitMessage]
    ) -> bool:
        """A reply with some functions of this session's code changes those, and leaves the rest."""
        if draft.kind != "code" or draft.message.role == "user" or draft.request.repeats:
            return False
        if draft.request.creates and not draft.request.edits:
            return False
        here = (k for k in others if k.touched is not None and k.chain[-1].kind == "code")
        for known in sorted(here, key=lambda each: -(each.touched or 0)):
            parent = known.chain[-1]
            is_other_file = (
                draft.is_file and "." in parent.heading and draft.heading != parent.heading
            )
            if not is_other_file and (text := spliced(parent.text, draft.text)):
                whole = _version(replace(draft, text=text, heading=parent.heading), parent)
                self._add(replace(whole, author=EDITOR), parent, draft.message, before)
                return True
        return False

    def _adopt_example(
        self, draft: ArtifactDraft, before: Sequence[SplitMessage]
    ) -> Version | None:
        """Code that only answered a question becomes the first version once it is revised."""
        replies = [at for at, turn in enumerate(before) if turn.message.role == "assistant"]
        if draft.kind != "code" or not replies:
            return None
        shown, run_up = before[replies[-1]], before[: replies[-1]]
        if any(position >= shown.message.position for position in self.touched.values()):
            return None
        for example in drafts_in(shown, run_up):
            first = _version(example, None)
            found = link(draft, [Known([first], shown.message.position)], self._phrases_of)
            if found and found.action == "updates" and not example.standalone:
                self._add(first, None, shown.message, run_up)
                return first
        return None

    def _place_file(self, call: ToolCall, place: int) -> None:
        message, path = self.turns[place].message, call.target
        chain = self._chain_of_file(path, message.project)
        parent = chain[-1] if chain else None
        text, author = text_after(call, parent)
        if parent and parent.text == text:
            return
        asked = next((t for t in reversed(self.turns[:place]) if t.message.role == "user"), None)
        draft = ArtifactDraft(
            message=message,
            text=text,
            kind=kind_of(path),
            standalone=True,
            heading=path,
            request=WorkRequest(reason=clip(asked.message.text, _REASON_CHARS) if asked else ""),
            asked_in=asked.message if asked else message,
        )
        version = replace(_version(draft, parent), author=author)
        self._add(version, parent, message, [asked] if asked else [])

    def _chain_of_file(self, path: str, project: str | None) -> list[Version]:
        for chain in self.chains.values():
            if chain and (chain[-1].heading, chain[-1].project) == (path, project):
                return chain
        roots = artifacts.roots_of_file(self.tx, path, project)
        self.chains |= artifacts.chains(
            self.tx, [root for root in roots if root not in self.chains]
        )
        return self.chains.get(roots[0], []) if roots else []

    def _add(
        self,
        version: Version,
        parent: Version | None,
        said: Message,
        before: Sequence[SplitMessage],
    ) -> None:
        chain = self.chains.setdefault(version.root_id, [])
        chain.append(version)
        # Conversation time, not arrival order: an old chat that is imported late is not the newest.
        chain.sort(key=lambda each: (each.at, each.id))
        self.versions.append(version)
        since = parent.position if parent and parent.session_id == version.session_id else -1
        for earlier in before:
            if earlier.message.role == "user" and earlier.message.position > since:
                self._mention(version, "shapes", earlier.message)
        self._mention(version, "updates" if parent else "creates", said)

    def _candidates(self, keys: set[int]) -> list[Known]:
        by_recency = sorted(self.touched, key=lambda root: (self.touched[root], root))
        roots = by_recency[-SESSION_CANDIDATES:]
        if keys:
            roots += artifacts.roots_with_keys(self.tx, keys, OTHER_CANDIDATES)
        if missing := [root for root in roots if root not in self.chains]:
            self.chains |= {root: [] for root in missing} | artifacts.chains(self.tx, missing)
        found = [root for root in dict.fromkeys(roots) if self.chains[root]]
        return [Known(self.chains[root], self.touched.get(root)) for root in found]

    def _mention(self, version: Version, action: Action, said: Message) -> None:
        mention = Mention(version.id, action, said.key, said.id, said.session_id, said.position)
        self.mentions[mention] = None
        if action != "shapes":
            self.touched[version.root_id] = said.position

    def _run_up(self, place: int) -> list[SplitMessage]:
        first = self.turns[place].message.position - RUN_UP
        near = self.turns[max(0, place - RUN_UP) : place]
        return [t for t in near if t.message.position >= first and t.message.role != "tool"]

    def _phrases_of(self, version: Version) -> chains.Phrases:
        if version.id not in self._phrases:
            self._phrases[version.id] = chains.phrases(version.text, version.kind == "code")
        return self._phrases[version.id]


def _version(draft: ArtifactDraft, parent: Version | None) -> Version:
    said, own_id = draft.message, new_id("art")
    return Version(
        id=own_id,
        root_id=parent.root_id if parent else own_id,
        kind=parent.kind if parent else draft.kind,
        text=draft.text,
        heading=draft.heading,
        label="" if parent else draft.request.label,
        rationale=draft.request.reason,
        request_key=draft.asked_in.key,
        author=said.name or said.role,
        message_key=said.key,
        message_id=said.id,
        session_id=said.session_id,
        position=said.position,
        at=said.at,
        agent_id=said.agent_id,
        project=said.project,
    )
