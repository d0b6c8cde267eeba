"""Convert a store's vectors to another encoder, a few at a time, while it stays in use."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from winnowed.artifacts.chains import OPENING_CHARS
from winnowed.domain.memory import Source
from winnowed.indexing.analysis import packed_meaning
from winnowed.nlp.runtime.encoder import Encoder
from winnowed.store import encoders, memories, messages
from winnowed.store.entries import Embedded
from winnowed.store.index.layout import KINDS, MEMORY
from winnowed.store.index.packing import Packed
from winnowed.store.transaction import Transaction
from winnowed.text.terms import terms
from winnowed.workspace import Workspace
from winnowed.write.abridging import abridged_text

_BATCH = 16
_PATIENT_PASSES, _STRAGGLERS = 3, 200
"""After so many passes, so many entries may be embedded late, or a busy store would never end."""
_ARTIFACT = KINDS.index("artifact")

Passage = tuple[str, int, int | None]
"""A text to encode, and the span of it that an entry stands for."""


def convert(workspace: Workspace, name: str, *, is_chosen: bool) -> Iterator[int]:
    """Yields how many entries each step embedded. It gives way to a later choice of encoder."""
    database, encoder = workspace.database, workspace.load_encoder(name)

    def is_overtaken(now: encoders.Encoders) -> bool:
        return now.next != name or (now.is_chosen and not is_chosen)

    with database.connect(write=True) as connection:
        encoders.hold_writers(connection)
        before = encoders.recorded(connection)
        if not is_chosen and (before.is_chosen or before.present == name):
            return
        if is_chosen and before.present:
            encoders.record(connection, before.present, is_chosen=True)
        encoders.aim_at(connection, name)
    for passes in count(1):
        with database.connect() as connection:
            waiting = encoders.unconverted_counts(connection)
        for scope in waiting:
            after = ""
            while True:
                with database.read(scope) as tx:
                    if not (rows := encoders.unconverted(tx, after, _BATCH)):
                        break
                    passages = _passages(tx, rows)
                meanings, after = _embed(encoder, rows, passages), rows[-1].id
                with database.write(scope) as tx:
                    if is_overtaken(encoders.seen_by(tx)):
                        return
                    encoders.stage(tx, rows, meanings)
                yield len(rows)
        with database.connect(write=True) as connection:
            encoders.hold_writers(connection)
            if is_overtaken(encoders.recorded(connection)):
                return
            late = encoders.unconverted_counts(connection)
            if late and (passes <= _PATIENT_PASSES or sum(late.values()) > _STRAGGLERS):
                continue
            encoders.switch(connection, name, is_chosen=is_chosen)
        workspace.resources.encoder_name = name
        for scope in late:
            workspace.scoped(scope).renewed().embed_owed()
        return


def _passages(tx: Transaction, rows: Sequence[Embedded]) -> dict[str, Passage]:
    """What each entry was first embedded from: for a memory, its sentence within its message."""
    ids = [row.id for row in rows if row.kind == MEMORY and not row.by_word]
    cited = memories.sources_of(tx, ids)
    keys = {source.message_key for each in cited.values() for source in each}
    said = {message.key: message.text for message in messages.by_keys(tx, keys)}
    passages = {}
    for row in rows:
        text = row.text[:OPENING_CHARS] if row.kind == _ARTIFACT else row.text
        whole, start, end = _in_context(text, cited.get(row.id, ()), said) or (text, 0, None)
        passages[row.id] = abridged_text(whole), start, end
    return passages


def _in_context(text: str, sources: Sequence[Source], said: Mapping[str, str]) -> Passage | None:
    """The source that says what the memory says. There is none once it is edited or erased."""
    own = set(terms(text)) if sources else set()
    best: tuple[int, Passage | None] = len(own) // 2, None
    for source in sources:
        whole = said.get(source.message_key, "")
        quoted = set(terms(whole[source.start : source.end]))
        is_reworded = own - quoted and quoted - own
        if not is_reworded and len(own & quoted) > best[0]:
            best = len(own & quoted), (whole, source.start, source.end)
    return best[1]


def _embed(
    encoder: Encoder, rows: Sequence[Embedded], passages: Mapping[str, Passage]
) -> dict[str, Packed]:
    texts = list(dict.fromkeys(text for text, _, _ in passages.values()))
    encodings = dict(zip(texts, encoder.encode(texts), strict=True))
    meanings: dict[str, Packed] = {}
    for row in rows:
        text, start, end = passages[row.id]
        encoding = encodings[text]
        meaning = encoding if row.by_word else encoding.pool(start, end)
        meanings[row.id] = packed_meaning(row.text, meaning)
    return meanings
