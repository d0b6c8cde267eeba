"""Statements that a turn makes only together with an earlier one: short answers and repairs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from winnowed.domain.findings import Span
from winnowed.write.extraction.answers import accepted, chosen, complete, is_short_answer
from winnowed.write.extraction.clauses import Clause, is_request
from winnowed.write.extraction.reading import Reading, read
from winnowed.write.extraction.references import loose_pronoun, name_person
from winnowed.write.extraction.repairs import correction_in, repair
from winnowed.write.extraction.turns import Turn
from winnowed.write.extraction.wording import as_sentence, tidy

_LONGEST_REPAIRED = 2000
_OFFER_REACH = 800


@dataclass(frozen=True, slots=True)
class Completion:
    statement: str
    span: Span
    context: tuple[Span, ...]
    corrects: bool = False


def completion_of(turn: Turn, reading: Reading) -> Completion | None:
    clauses = [clause for clause in reading.clauses if clause.host is None]
    if not clauses or not clauses[0].english:
        return None
    found = _repaired(turn, reading, clauses) or _answered(turn, clauses)
    return _with_person(found, turn) if found else None


def _repaired(turn: Turn, reading: Reading, clauses: Sequence[Clause]) -> Completion | None:
    """The fragment is the whole message, or the last sentence of it."""
    message = turn.message
    last = next(clause for clause in clauses if clause.sentence == clauses[-1].sentence)
    start, source = 0, turn.own_last
    if correction := correction_in(reading.text):
        if source is None or len(source.text) > _LONGEST_REPAIRED:
            return None
        earlier = read(source.text).clauses
    elif last is not clauses[0] and (correction := correction_in(reading.text[last.start :])):
        start, source, earlier = last.start, message, tuple(clauses[: clauses.index(last)])
    else:
        return None
    stated = [clause for clause in earlier if clause.host is None and not is_request(clause.text)]
    repaired = repair([clause.text for clause in stated], *correction)
    if repaired is None:
        return None
    mistaken = stated[repaired[0]]
    context = (Span(source, mistaken.start, mistaken.end),)
    return Completion(tidy(repaired[1]), Span(message, start, len(reading.text)), context, True)


def _answered(turn: Turn, clauses: Sequence[Clause]) -> Completion | None:
    first = clauses[0]
    # "My job? Radiographer."
    asks_self = len(clauses) > 1 and first.text.lower().startswith("my ") and first.text[-1] == "?"
    reply = clauses[asks_self]
    if turn.prompt and (decision := accepted(turn.prompt.text, reply.text)):
        span = Span(turn.message, reply.start, reply.end)
        return Completion(tidy(decision[0]), span, (Span(turn.prompt, *decision[1]),))
    if not (asks_self or turn.prompt) or not is_short_answer(reply.text):
        return None
    span = Span(turn.message, reply.start, reply.end)
    if asks_self:
        asked = Span(turn.message, first.start, first.end)
        return Completion(tidy(f"{first.text[:-1]} is {reply.text}"), span, (asked,))
    question = turn.question
    said = turn.prompt
    # Between people, a fragment that opens a longer turn is more often a reaction than an answer.
    if said is None or (said.role == "user" and clauses[-1].sentence > 0):
        return None
    if question:
        statement = complete(said.text, (question.start, question.end), reply.text)
    else:
        statement = chosen(said.text, reply.text) if " " in reply.text else None
    # The options may stand before the question, so the end of the turn is the context.
    offered = Span(said, max(0, len(said.text) - _OFFER_REACH), len(said.text))
    return Completion(tidy(statement), span, (offered,)) if statement else None


def _with_person(found: Completion, turn: Turn) -> Completion | None:
    if loose_pronoun(found.statement):
        return None
    if name_person(found.statement, "") is not None:
        return found
    for source in turn.recent_words():
        if named := name_person(found.statement, source.words):
            return replace(
                found, statement=as_sentence(named), context=(*found.context, source.span)
            )
    return None
