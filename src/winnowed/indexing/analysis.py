"""What a search entry holds of a text: its terms, names, cues, dates and words' meanings."""

from collections.abc import Sequence

from winnowed.domain.memory import Memory, Status
from winnowed.domain.messages import Message
from winnowed.domain.passages import Passage
from winnowed.nlp.runtime.encoder import Encoding, Vector
from winnowed.store.index.layout import Facets, Flag, pack_terms, pack_vector, sign_bits
from winnowed.store.index.packing import Entry, Packed, pack_card, pack_traits
from winnowed.text.cues import has_cue, names_in
from winnowed.text.dates import Tense, find_dates
from winnowed.text.terms import terms, word_spans
from winnowed.text.tool_calls import ACTION
from winnowed.text.topics import implied_terms

# Past this many characters, an assistant's turn is an essay or a listing rather than talk.
_TALK_CHARS = 400
_NAMED_TALK_CHARS = 1_500
_CUE_CHARS = 2_000
_MOST_WORDS = 256


def wants_vector(message: Message) -> bool:
    """Whether to embed a message. Keywords serve long machine output as well, at far less cost."""
    if message.role == "assistant":
        return len(message.text) <= (_NAMED_TALK_CHARS if message.name else _TALK_CHARS)
    return message.role == "user"


def message_entry(message: Message) -> Entry:
    text, talk = message.text, wants_vector(message)
    if message.role == "tool" and message.metadata.get(ACTION) in ("write", "edit"):
        text = text.partition("\n")[0]  # What it wrote is found as an artifact.
    person = message.role == "user" or (talk and message.name is not None)
    dates = find_dates(text[:_CUE_CHARS], message.at, Tense.PAST) if person else []
    names = names_in(text, opening=False) if talk else []
    flags = _cues(text, names) if talk else 0
    flags |= Flag.OWNER * message.owner | Flag.MACHINE * (not person)
    found = terms(text)
    return {
        "id": message.key,
        "session_id": message.session_id,
        "speaker": message.name if message.role != "tool" else None,
        "facets": Facets(message.agent_id, message.project, (), message.metadata),
        "links": None,
        "traits": pack_traits(
            "message",
            flags,
            len(found),
            message.at,
            dates[0].period if dates else None,
            position=message.position,
        ),
        "terms": pack_terms(found),
        "names": pack_terms(names),
        "text": text,
        "card": pack_card(message.at, message_ids=[message.id], role=message.role),
    }


def memory_entry(memory: Memory) -> Entry:
    found, names = terms(memory.text), names_in(memory.text, opening=True)
    flags = _cues(memory.text, names) & (Flag.NUMBER | Flag.NAMES | Flag.POSSESSION)
    implied = implied_terms(memory.text, memory.attribute).union(terms(" ".join(memory.tags)))
    own = memory.subject in (None, "owner") and memory.speaker is None
    for flag, holds in (
        (Flag.FIRST_PERSON, True),
        (Flag.PAST, memory.form == "past"),
        (Flag.HEDGED, memory.hedged),
        (Flag.OWNER, memory.speaker is None),
        (Flag.ABOUT_OTHER, memory.speaker is None and not own),
        (Flag.PINNED, memory.pinned),
        (Flag.DECISION, memory.category == "decision"),
    ):
        flags |= flag * holds
    sources = dict.fromkeys(source.message_key for source in memory.sources)
    return {
        "id": memory.id,
        "session_id": memory.session_id,
        "speaker": memory.speaker,
        "facets": Facets(memory.agent_id, memory.project, memory.tags, memory.metadata),
        "links": "\n".join([memory.superseded_by or "", *sources]) or None,
        "traits": pack_traits(
            "memory",
            flags,
            len(found),
            memory.last_said_at,
            memory.occurred,
            type=memory.type,
            status=memory.status,
            confidence=memory.confidence,
            valid_from=memory.valid_from,
            valid_to=memory.valid_to,
        ),
        "terms": pack_terms([*found, *sorted(implied.difference(found))]),
        "names": pack_terms(names),
        "text": memory.text,
        "card": pack_card(
            memory.last_said_at,
            message_ids=memory.message_ids,
            category=memory.category,
            confidence=memory.confidence,
            flag=memory.flag,
            progress=memory.progress,
            citation=memory.source,
        ),
    }


def passage_entry(passage: Passage) -> Entry:
    found = terms(f"{passage.text} {passage.citation or ''}")
    names = names_in(passage.text, opening=False)
    flags = _cues(passage.text, names) & (Flag.NUMBER | Flag.NAMES)
    status: Status = "withdrawn" if passage.hidden else "active"
    return {
        "id": passage.id,
        "session_id": passage.session_id,
        "speaker": None,
        "facets": Facets(passage.agent_id, passage.project, passage.tags, passage.metadata),
        "links": None,
        "traits": pack_traits(passage.kind, flags, len(found), passage.at, None, status=status),
        "terms": pack_terms(found),
        "names": pack_terms(names),
        "text": passage.text,
        "card": pack_card(passage.at, message_ids=passage.message_ids, citation=passage.citation),
    }


def packed_meaning(text: str, meaning: Encoding | Vector | None) -> Packed:
    """The vector, and from a whole encoding also 48 bytes or so for each word in its context."""
    if not isinstance(meaning, Encoding):
        return {"vector": None if meaning is None else pack_vector(meaning), "words": None}
    spans = word_spans(text)
    if len(spans) > _MOST_WORDS:
        spans = list({text[start:end].lower(): (start, end) for start, end in spans}.values())
        spans = spans[:: -(-len(spans) // _MOST_WORDS)]
    words = sign_bits(meaning.words(spans)).tobytes()
    return {"vector": pack_vector(meaning.pool()), "words": words or None}


def _cues(text: str, names: Sequence[str]) -> int:
    opening = text[:_CUE_CHARS]
    return (
        Flag.FIRST_PERSON * has_cue("first_person", opening)
        | Flag.POSSESSION * has_cue("possession", opening)
        | Flag.NUMBER * has_cue("number", opening)
        | Flag.PAST * has_cue("past", opening)
        | Flag.HEDGED * has_cue("hedged", opening)
        | Flag.ENDS_IN_QUESTION * has_cue("ends_in_question", text[-400:])
        | Flag.NAMES * bool(names)
    )
