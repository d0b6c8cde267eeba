"""From what a caller names to a plan."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from winnowed.artifacts.reading import chain_of
from winnowed.domain.erasure import Link
from winnowed.domain.messages import Message
from winnowed.errors import NotFoundError
from winnowed.forget import framework_values, replies, statements, survivors, works
from winnowed.forget.entities import plan_entity
from winnowed.forget.names import Naming
from winnowed.forget.plan import ErasurePlan
from winnowed.store import documents, episodes, erasure, messages
from winnowed.store import payloads as stored_payloads
from winnowed.store.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Target:
    """One of an id, a session and an entity."""

    id: str | None
    session_id: str | None
    entity: str | None
    include: Collection[str]
    naming: Naming

    def plan(self, tx: Transaction) -> ErasurePlan:
        plan = ErasurePlan(tx.scope, self.include)
        if self.session_id is not None:
            _plan_session(tx, plan, self.session_id)
        elif self.id is None:
            plan_entity(tx, plan, self.entity or "", self.naming)
        elif self.id.startswith("mem_"):
            statements.plan_versions(tx, plan, self.id)
            statements.plan_statements(tx, plan, self.naming)
        elif self.id.startswith("msg_"):
            _plan_message(tx, plan, self.id, self.naming)
        else:
            _BY_PREFIX.get(self.id.partition("_")[0], _plan_payload)(tx, plan, self.id)
        return plan


def plan_said(tx: Transaction, plan: ErasurePlan, said: Sequence[Message], link: Link) -> None:
    """The messages, and what came from them alone. No other record is searched for their words."""
    plan.cut_whole(said, link)
    survivors.plan_unsaying(tx, plan, {message.key for message in said})
    works.follow_messages(tx, plan)
    framework_values.follow_messages(tx, plan)


def _plan_session(tx: Transaction, plan: ErasurePlan, session_id: str) -> None:
    items = list(filter(plan.sees, erasure.session_items(tx, [session_id])))
    if not items and messages.find_session(tx, session_id) is None:
        raise NotFoundError(f"There is no session {session_id!r} here.")
    framework_values.erase(plan, items, "named")
    for id in episodes.ids_in_sessions(tx, [session_id]).get(session_id, ()):
        _plan_episode(tx, plan, id)
    said = messages.between(tx, session_id)
    plan.elsewhere = sum(bool(each.text) and not plan.sees(each) for each in said)
    plan_said(tx, plan, list(filter(plan.sees, said)), "named")


def _plan_message(tx: Transaction, plan: ErasurePlan, key: str, naming: Naming) -> None:
    said = list(filter(plan.sees, messages.by_keys(tx, [key])))
    if not said:
        raise NotFoundError(f"No message has the key {key!r} here.")
    plan_said(tx, plan, said, "named")

    def follows(other: Message) -> bool:
        return other.session_id == said[0].session_id and other.position > said[0].position

    replies.plan_replies(tx, plan, naming, reaches=follows)
    works.follow_messages(tx, plan)
    framework_values.follow_messages(tx, plan)


def _plan_artifact(tx: Transaction, plan: ErasurePlan, id: str) -> None:
    versions = erasure.versions_by(tx, "root_id", [chain_of(tx, id)[0].root_id])
    versions = list(filter(plan.sees, versions))
    for version in versions:
        plan.artifacts[version.id] = None
        link: Link = "named" if id in (version.id, version.root_id) else "version"
        plan.note("artifact", version.id, "erase", link, version.heading or version.text)
    plan_said(tx, plan, messages.by_keys(tx, {v.message_key for v in versions}), "source")


def _plan_episode(tx: Transaction, plan: ErasurePlan, id: str) -> None:
    plan.note("episode", id, "erase", "named", episodes.get(tx, id).account.title)
    plan.episodes.add(id)


def _plan_document(tx: Transaction, plan: ErasurePlan, id: str) -> None:
    is_part = id.startswith("chk_")
    document = documents.get(tx, documents.get_chunk(tx, id).document_id if is_part else id)
    plan.documents[document.id] = None
    is_more = is_part and document.chunk_count > 1
    plan.note("document", document.id, "erase", "whole" if is_more else "named", document.name)


def _plan_payload(tx: Transaction, plan: ErasurePlan, hit_id: str) -> None:
    found = stored_payloads.by_ids(tx, [hit_id.partition(".")[0]]).values()
    framework_values.erase(plan, filter(plan.sees, found), "named")
    if not plan.payloads:
        raise NotFoundError(f"Nothing has the id {hit_id!r} here.")


_BY_PREFIX = {
    "art": _plan_artifact,
    "epi": _plan_episode,
    "doc": _plan_document,
    "chk": _plan_document,
}
