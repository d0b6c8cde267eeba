"""Which stored session a file's conversation continues, where its id is made from its opening.

Such an id changes with the order in which dates are read, and two chats can share one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from winnowed.domain.imports import DATE_ORDERS, DateOrder, HeldSession, reordered
from winnowed.transfer.destination import Destination
from winnowed.transfer.importers.clock import as_written
from winnowed.transfer.importers.records import ImportedConversation
from winnowed.transfer.importers.sessions import is_named_by_opening, under_order

_IDS_IN_A_CALL = 200


@dataclass(frozen=True, slots=True)
class Placed:
    conversation: ImportedConversation
    former_order: DateOrder | None = None


@dataclass(slots=True)
class SessionPlacer:
    brain: Destination
    held: dict[str, HeldSession | None] = field(default_factory=dict)
    moved: dict[tuple[str, str], tuple[str, DateOrder | None]] = field(default_factory=dict)
    """Where a conversation that comes in several pieces went, by its file and its own id."""

    def place_all(
        self, found: Sequence[tuple[str, ImportedConversation, DateOrder | None]]
    ) -> list[Placed]:
        """Each comes with its file's name and date order."""
        derived = [(each, order) for _, each, order in found if is_named_by_opening(each)]
        self._fetch([each.session_id for each, _ in derived])
        strangers = ((each, order) for each, order in derived if not self.held[each.session_id])
        self._fetch([twin.session_id for pair in strangers for _, twin in _twins(*pair)])
        return [self._place(*each) for each in found]

    def _place(
        self, file: str, conversation: ImportedConversation, order: DateOrder | None
    ) -> Placed:
        if not is_named_by_opening(conversation):
            return Placed(conversation)
        key, former = (file, conversation.session_id), None
        if key in self.moved:
            session_id, former = self.moved[key]
            twin = under_order(conversation, order, former) if order and former else None
            return Placed(replace(twin or conversation, session_id=session_id), former)
        if not self.held[conversation.session_id]:
            former, conversation = self._misread(conversation, order) or (None, conversation)
        while (held := self.held[conversation.session_id]) and (
            mark := _parting(conversation, held)
        ):
            conversation = replace(conversation, session_id=f"{conversation.session_id}:{mark}")
            self._fetch([conversation.session_id])
        self.moved[key] = (conversation.session_id, former)
        if held is None and (opened_at := conversation.messages[0].get("at")):
            ids = tuple(message["id"] for message in conversation.messages if message.get("id"))
            self.held[conversation.session_id] = HeldSession(
                id=conversation.session_id, opened_at=opened_at, date_order=order, message_ids=ids
            )
        return Placed(conversation, former)

    def _misread(
        self, conversation: ImportedConversation, order: DateOrder | None
    ) -> tuple[DateOrder, ImportedConversation] | None:
        """The conversation under the ids that it got when its dates were read another way."""
        for other, twin in _twins(conversation, order):
            if order and (held := self.held.get(twin.session_id)):
                mended = reordered(held.opened_at, held.date_order or other, order)
                is_same_day = (
                    mended and mended.date() == as_written(conversation.messages[0]["at"]).date()
                )
                if is_same_day and (whole := under_order(conversation, order, other)):
                    return other, whole
        return None

    def _fetch(self, ids: Sequence[str]) -> None:
        wanted = [id for id in dict.fromkeys(ids) if id not in self.held]
        self.held |= dict.fromkeys(wanted)
        for start in range(0, len(wanted), _IDS_IN_A_CALL):
            found = self.brain.match_sessions(wanted[start : start + _IDS_IN_A_CALL])
            self.held |= {session.id: session for session in found}


def _twins(
    conversation: ImportedConversation, order: DateOrder | None
) -> Iterator[tuple[DateOrder, ImportedConversation]]:
    """Its opening, as each other order would have read and named it."""
    opening = replace(conversation, messages=conversation.messages[:1])
    if order and opening.messages[0].get("at"):
        for other in (each for each in DATE_ORDERS if each != order):
            if twin := under_order(opening, order, other):
                yield other, twin


def _parting(conversation: ImportedConversation, held: HeldSession) -> str | None:
    """What tells it apart, if it is another chat that opened with the same greeting."""
    stored = set(held.message_ids)
    named = [message for message in conversation.messages if message.get("id")]
    new = [message["id"] for message in named if message["id"] not in stored]
    answered = {message.get("name") for message in named if message["id"] in stored}
    has_others = len(stored) > len(named) - len(new)
    is_daily = not conversation.session_id.startswith("import:")
    return str(new[0]) if is_daily and new and has_others and len(answered) < 2 else None
