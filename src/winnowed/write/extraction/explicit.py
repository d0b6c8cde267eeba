"""Read texts that stand by themselves: what is given to `remember`, an edit, or a sample."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from winnowed.domain.findings import Candidate, Directive
from winnowed.nlp.doc import Doc, Name, Statement
from winnowed.nlp.scene import turn_of
from winnowed.nlp.wording import Wording
from winnowed.text.screening import screen
from winnowed.workspace import Workspace
from winnowed.write.extraction.candidates import candidate_of
from winnowed.write.extraction.extractor import ACTIONS
from winnowed.write.extraction.reading import own_words

_SURE_REQUEST = 0.85


def describe(
    workspace: Workspace, texts: Sequence[str], at: datetime
) -> list[tuple[Candidate, Directive | None]]:
    """Each text as it would be stored, and the request to forget that it may be instead."""
    encodings = workspace.encoder.encode(texts)
    own = encodings if workspace.encoder.has_trunk else workspace.reader_base.encode(texts)
    if any(each.language == "unread" for each in own) and workspace.languages.fetch():
        return describe(workspace, texts, at)
    turns = [turn_of(text, "user", None, each) for text, each in zip(texts, own, strict=True)]
    docs = workspace.reader.read_whole(turns)
    described = []
    for doc, encoding in zip(docs, encodings, strict=True):
        statement = replace(doc.statements[0], chance=1.0) if doc.statements else Statement(0, 0)
        candidate = candidate_of(
            doc, statement, Wording(doc.text, doc.text), encoding.pool(), at, None
        )
        asked = (
            Directive(
                action=ACTIONS[request.label],
                text=doc.text,
                vector=candidate.vector,
                at=at,
                score=request.chance,
            )
            for request in doc.requests
            if request.chance >= _SURE_REQUEST and 2 * (request.end - request.start) > len(doc.text)
        )
        described.append((candidate, next(asked, None)))
    return described


def describe_statement(workspace: Workspace, text: str, at: datetime) -> Candidate:
    """Type, tag and date a statement that is to be stored as it is."""
    return describe(workspace, [text], at)[0][0]


def read_text(workspace: Workspace, text: str) -> Doc:
    """As a user's turn with none before it. It is not told what its statements are about."""
    (encoding,) = workspace.reader_base.encode_trunk([text])
    turn = own_words(turn_of(text, "user", None, encoding), screen(text))
    return workspace.reader.read([[turn]], workspace.settings.threshold)[0]


def names_in_text(workspace: Workspace, text: str) -> tuple[Name, ...]:
    """Whether or not it states anything."""
    (encoding,) = workspace.reader_base.encode_trunk([text])
    (doc,) = workspace.reader.read_whole([turn_of(text, "user", None, encoding)])
    return doc.statements[0].names if doc.statements else ()


def score_text(workspace: Workspace, text: str) -> float:
    """The gate on its own: the best chance that any part of a text is worth keeping."""
    doc = read_text(workspace, text)
    chances = [each.chance for each in doc.statements] + [each.chance for each in doc.remarks]
    return max(chances, default=0.0)
