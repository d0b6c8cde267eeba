"""Forgetting inside artifacts, documents and episodes."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from winnowed.domain.artifacts import EDITOR, Version
from winnowed.domain.documents import Chunk, Document
from winnowed.domain.erasure import Link, RecordKind
from winnowed.forget import labels
from winnowed.forget.plan import ErasurePlan, Finder, around
from winnowed.forget.spans import FoundWords, leaves_words, shortened
from winnowed.store import documents, erasure
from winnowed.store.transaction import Transaction


def follow_messages(tx: Transaction, plan: ErasurePlan) -> None:
    """An artifact loses what the message that holds it, or that asked for it, loses."""
    for version in erasure.versions_by(tx, "message_key", plan.cuts):
        kept = None if plan.empties(version.message_key) else _remainder(plan, version)
        if kept != version:
            plan.artifacts[version.id] = kept
            title = version.heading or version.label or version.text
            shown = title if plan.sees(version) else ""
            plan.note("artifact", version.id, "cut" if kept else "erase", "drawn", shown)
    _follow_edits(tx, plan)
    # A label or rationale is clipped, so it may hold just a part of a forgotten sentence.
    for version in erasure.versions_by(tx, "request_key", plan.cuts):
        if kept := plan.artifacts.get(version.id, version):
            plan.artifacts[version.id] = replace(kept, label="", rationale="", request_key=None)


def _follow_edits(tx: Transaction, plan: ErasurePlan) -> None:
    """A file that was rebuilt from an edit holds the words of the version before it."""
    roots = {each.root_id for each in erasure.versions_by(tx, "id", plan.artifacts)}
    versions = sorted(erasure.versions_by(tx, "root_id", roots), key=lambda v: (v.at, v.id))
    touched: dict[str, bool] = {}
    for version in versions:
        if version.author == EDITOR and touched.get(version.root_id):
            plan.artifacts[version.id] = None
            shown = version.heading if plan.sees(version) else ""
            plan.note("artifact", version.id, "erase", "drawn", shown)
        touched[version.root_id] = version.id in plan.artifacts


def _remainder(plan: ErasurePlan, version: Version) -> Version | None:
    text, cuts = plan.messages[version.message_key].text, plan.cuts[version.message_key]
    offset, size = text.find(version.text), len(version.text)
    inside = [(max(a - offset, 0), b - offset) for a, b in cuts if a < offset + size and b > offset]
    if offset < 0 or not leaves_words(version.text, inside):
        return None
    heading = version.heading if version.heading in shortened(text, cuts) else ""
    return replace(version, text=shortened(version.text, inside), heading=heading)


def chains_saying(tx: Transaction, sessions: Collection[str], finder: Finder) -> list[Version]:
    """Every version of the artifacts that took up the words in one of these sessions."""
    made = erasure.versions_by(tx, "session_id", sessions)
    roots = {
        each.root_id
        for each in made
        if any(hit.sure for hit in finder.in_text(_wording(each), each.session_id))
    }
    return erasure.versions_by(tx, "root_id", roots)


def _wording(version: Version) -> str:
    return "\n".join((version.heading, version.label, version.rationale, version.text))


def plan_artifacts(
    plan: ErasurePlan, versions: Iterable[Version], finder: Finder, link: Link
) -> None:
    """For what the messages do not show: an artifact can outlive the one that held it."""
    for stored in versions:
        if (version := plan.artifacts.get(stored.id, stored)) is None:
            continue
        cut = _Cutter(plan, finder, "artifact", version.id, version.session_id, link)
        kept = replace(
            version,
            text=cut.text(version.text),
            heading=cut.label(version.heading),
            label=cut.label(version.label),
            rationale=cut.text(version.rationale),
            author=cut.label(version.author),
        )
        if kept != version:
            plan.artifacts[version.id] = kept


def plan_documents(tx: Transaction, plan: ErasurePlan, finder: Finder, link: Link) -> None:
    likely: dict[str, list[Chunk]] = defaultdict(list)
    for chunk in erasure.chunks_holding(tx, finder.words):
        likely[chunk.document_id].append(chunk)
    for document in documents.find(tx):
        cut = _Cutter(plan, finder, "document", document.id, document.id, link)
        for chunk in likely[document.id]:
            kept = replace(chunk, text=cut.text(chunk.text), section=cut.label(chunk.section))
            if kept != chunk:
                plan.chunks[chunk.id] = kept
        if (relabelled := _relabelled(document, cut)) != document:
            plan.documents[document.id] = relabelled


def _relabelled(document: Document, cut: "_Cutter") -> Document:
    def goes(label: str) -> bool:
        return cut.label(label) != label

    return replace(
        document,
        name=cut.label(document.name),
        title=cut.label(document.title),
        tags=tuple(tag for tag in document.tags if not goes(tag)),
        metadata=labels.without(document.metadata, goes),
    )


def plan_episodes(tx: Transaction, plan: ErasurePlan, finder: Finder) -> None:
    """Those whose messages are cut are written again anyway. These may have outlived theirs."""
    for episode in erasure.episodes_holding(tx, finder.words):
        told = episode.account
        text = "\n".join((told.title, told.summary, *told.discussed, *told.decided, *told.open))
        if any(hit.sure for hit in finder.in_text(text, episode.session_id)):
            plan.stale_episodes.add(episode.id)
            plan.note("episode", episode.id, "cut", "mention", told.title)


class _Cutter:
    """Cuts the texts of one record, and lists the record if any of them changes."""

    def __init__(
        self, plan: ErasurePlan, finder: Finder, kind: RecordKind, id: str, place: str, link: Link
    ) -> None:
        self._plan, self._finder, self._place = plan, finder, place
        self._kind, self._id, self._link = kind, id, link

    def text(self, text: str) -> str:
        return self._cut(text, self._finder.in_text(text, self._place))

    def label(self, text: str) -> str:
        return self._cut(text, self._finder.in_label(text, self._place))

    def _cut(self, text: str, hits: list[FoundWords]) -> str:
        if spans := self._plan.sift(self._kind, self._id, self._link, text, hits):
            self._plan.note(self._kind, self._id, "cut", self._link, around(text, *spans[0]))
        return shortened(text, spans)
