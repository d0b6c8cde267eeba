"""Parse a statement into the parts that two statements are compared by."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from winnowed.domain.ids import digest
from winnowed.text.roles import ROLES
from winnowed.write.reconcile.claims import vocabulary
from winnowed.write.reconcile.claims.cues import ANNOUNCES_CHANGE, Cue
from winnowed.write.reconcile.claims.labels import Labels, labels_in
from winnowed.write.reconcile.claims.quantities import quantities
from winnowed.write.reconcile.claims.subjects import Subject, find_subject
from winnowed.write.reconcile.claims.tokens import Kind, Token, class_keys, tokenise
from winnowed.write.reconcile.claims.values import sorts_of

_DENYING = (Cue.NOT, Cue.END, Cue.SWAP, Cue.INSTEAD)
_OPENS_DETAIL = (vocabulary.PREPOSITIONS - {"of", "to", "except", "unless"}) | {
    ",",
    "name",
    "because",
}
_CAUSAL = frozenset({"because", "so", "why", "therefore"})
_SHAPING = vocabulary.AUXILIARIES | vocabulary.PREPOSITIONS | {"or"}
_TURNS = frozenset({"after", "to", "for", "with", "by", "onto", "as"})


@dataclass(frozen=True, slots=True, eq=False)
class Claim:
    subject: Subject
    subject_name: str
    """The subject's name, folded. Empty if it has none."""
    order: tuple[str, ...]
    """The content terms as they come, each once."""
    terms: frozenset[str]
    names: frozenset[str]
    numbers: frozenset[str]
    calendar: frozenset[str]
    labels: Labels
    quantities: Mapping[str, set[str]]
    denied: frozenset[str]
    """Terms that are negated, or said to have ended or been replaced."""
    ended: frozenset[str]
    """Those of them in a clause that announces a change."""
    conditions: frozenset[str]
    """Terms that limit it: "for caching", "in YAML,"."""
    parts: Mapping[str, str]
    """The term that follows each preposition."""
    ranking: tuple[frozenset[str], frozenset[str]] | None
    """The two sides of "prefers X over Y"."""
    cues: frozenset[str]
    negative: bool
    past: bool
    passive: bool
    definite: bool
    """It gives *the* value of something: "the capital of X is Y"."""
    explains: bool
    """It gives a cause or a consequence."""
    clauses: int
    values: Mapping[str, set[str]]
    """The well-known values that it affirms, by sort."""
    wording: tuple[str, ...]
    """Its terms with the words that give them their parts, and without fillers."""
    features: tuple[str, ...]
    """Words and pairs of words, for the attribute head."""

    @property
    def affirmed(self) -> frozenset[str]:
        return self.terms - self.denied

    def extends(self, other: "Claim") -> bool:
        """Whether it says what the other says, word for word, and then goes on with a detail."""
        length = len(other.wording)
        if not other.terms or other.negative or self.wording[:length] != other.wording:
            return False
        rest = self.wording[length:]
        return bool(rest) and rest[0] in _OPENS_DETAIL and not other.terms & self.denied

    def fingerprint(self, speaker: str | None) -> str:
        """The same for any wording of the claim that differs only in form."""
        return digest(speaker, *sorted(self.terms), "", *sorted(self.denied))


@lru_cache(maxsize=1 << 14)
def parse_claim(statement: str) -> Claim:
    tokens = _with_topic_as_condition(_with_question_in_place(statement))
    subject = find_subject(tokens)
    content = [token for token in tokens if token.kind <= Kind.CALENDAR]
    clauses = [clause for clause in _clauses(tokens) if clause]
    denials = [_denied(clause) for clause in clauses]
    spoken = [
        (clause, denied)
        for clause, denied in zip(clauses, denials, strict=True)
        if denied or _has_content(clause)
    ]
    cues = {token.key for token in tokens if token.kind is Kind.CUE}
    if Cue.ANYMORE in cues and Cue.NOT in cues:
        cues.add(Cue.END)
    keys = [token.key for token in tokens]
    order = tuple(dict.fromkeys(token.key for token in content))
    denied = frozenset().union(*denials)
    ranking = _ranking(tokens)
    return Claim(
        subject=subject,
        subject_name=" ".join(t.word for t in tokens[: subject.end] if t.key in subject.names),
        order=order,
        terms=frozenset(order),
        names=_of_kind(content, Kind.NAME) | subject.names,
        numbers=_of_kind(content, Kind.NUMBER),
        calendar=_of_kind(content, Kind.CALENDAR),
        labels=labels_in(statement),
        quantities=quantities(tokens),
        denied=denied,
        ended=frozenset(
            term
            for clause, terms in spoken
            if _announces(clause) or Cue.ANYMORE in cues
            for term in terms
        ),
        conditions=frozenset(_conditions(tokens, subject)),
        parts=_parts(tokens),
        ranking=ranking,
        cues=frozenset(cues),
        negative=_is_negative(spoken[0][0] if spoken else tokens),
        past=_is_past(tokens[subject.end : subject.end + 3]),
        passive="by" in keys,
        definite="the" in keys and "of" in keys[keys.index("the") :],
        explains=not _CAUSAL.isdisjoint(keys),
        clauses=len(spoken),
        values=sorts_of(frozenset(order) - denied - (ranking[1] if ranking else frozenset())),
        wording=tuple(token.key for token in tokens if _gives_shape(token)),
        features=(*_features(tokens), *sorted(sorts_of(order))),
    )


def _with_question_in_place(statement: str) -> str:
    """An answer that quotes its question after a "no" denies what was asked."""
    answer, mark, question = statement.partition(' (Asked: "')
    refusal = re.match(r"(?i)(?:no(?:pe)?|not any ?more|no longer)\b\W*", answer) if mark else None
    return (
        f"{answer[refusal.end() :]}; no longer {question[:1].lower()}{question[1:]}"
        if refusal
        else f"{answer} {question}"
    )


def _with_topic_as_condition(statement: str) -> list[Token]:
    """A closing "(re: the trip)" says in which case the statement holds, and gives no cue."""
    said, _, topic = statement.partition(" (re: ")
    named = [token for token in tokenise(topic) if token.kind <= Kind.CALENDAR] if topic else []
    return tokenise(f"{said}, when") + named if named else tokenise(said)


def _of_kind(tokens: Sequence[Token], kind: Kind) -> frozenset[str]:
    return frozenset(token.key for token in tokens if token.kind is kind)


def _gives_shape(token: Token) -> bool:
    if token.kind is Kind.FUNCTION:
        return token.key in _SHAPING
    return token.key not in (".", "!", "。", Cue.ALSO, Cue.START, Cue.ACTUALLY)


def _announces(clause: Sequence[Token]) -> bool:
    return any(token.key in ANNOUNCES_CHANGE for token in clause)


def _has_content(clause: Sequence[Token]) -> bool:
    return any(token.kind <= Kind.CALENDAR for token in clause)


def _clauses(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    clause: list[Token] = []
    for token in tokens:
        if token.kind is Kind.BREAK:
            yield clause
            clause = []
        else:
            clause.append(token)
    yield clause


def _is_negative(clause: Sequence[Token]) -> bool:
    cues = [token.key for token in clause if token.kind is Kind.CUE]
    return sum(cue in (Cue.NOT, Cue.END, Cue.GONE) for cue in cues) % 2 == 1


def _denied(clause: Sequence[Token]) -> set[str]:
    if not any(token.kind is Kind.CUE for token in clause):
        return set()
    denied: set[str] = set()
    before: set[str] = set()
    scope: str | None = None
    changing = False
    last_term = max((at for at, t in enumerate(clause) if t.kind <= Kind.CALENDAR), default=-1)
    for at, token in enumerate(clause):
        if token.kind is Kind.CUE:
            changing |= token.key in (Cue.CHANGE, Cue.SWAP)
            if _denies_subject(clause, at, last_term):
                denied |= before
                before = set()
            elif token.key in _DENYING:
                # "Did not stop" denies nothing.
                scope = None if scope == Cue.NOT and token.key == Cue.END else token.key
        elif token.kind is Kind.FUNCTION:
            if changing and token.key == "from":
                scope = Cue.SWAP
            elif (token.key in _TURNS and (scope == Cue.SWAP or _turns(scope, token, denied))) or (
                token.key in ("for", "since")
                and any(t.word in vocabulary.TIME_UNITS for t in clause[at : at + 4])
            ):
                scope = None
        else:
            (denied if scope else before).add(token.key)
    return denied


def _turns(scope: str | None, token: Token, denied: set[str]) -> bool:
    """In "dropped X for Y", Y is affirmed."""
    return scope == Cue.END and token.key in ("for", "to", "after", "as") and bool(denied)


def _denies_subject(clause: Sequence[Token], at: int, last_term: int) -> bool:
    """True of "X died", "X was cancelled" and "X was replaced by Y"."""
    cue = clause[at].key
    if cue == Cue.GONE:
        return True
    if clause[at].word.endswith("me off"):
        return False
    if cue == Cue.SWAP:
        return at + 1 < len(clause) and clause[at + 1].key in ("by", "with")
    return cue in (Cue.END, Cue.NOT) and at > last_term


def _conditions(tokens: Sequence[Token], subject: Subject) -> Iterator[str]:
    inside, said = False, 0
    for at, token in enumerate(tokens):
        if token.kind is Kind.BREAK or at == subject.end or token.key in vocabulary.FIRST_PERSON:
            inside = inside and token.key in vocabulary.FIRST_PERSON and at > subject.end
        elif at == 0 and token.key in vocabulary.PREPOSITIONS:
            inside = True
        elif token.key in vocabulary.CONDITIONS:
            # "Famous for X" gives a value, and "for six years" a span. Neither is a condition.
            is_span = any(each.word in vocabulary.TIME_UNITS for each in tokens[at + 1 : at + 3])
            inside = not is_span and (token.key != "for" or said > 1 or at < subject.end)
        elif inside and token.kind <= Kind.CALENDAR and token.kind is not Kind.NUMBER:
            yield token.key
        said += at >= subject.end and token.kind <= Kind.CALENDAR


def _parts(tokens: Sequence[Token]) -> dict[str, str]:
    marks = vocabulary.PREPOSITIONS
    said = [token for token in tokens if token.kind <= Kind.CALENDAR or token.key in marks]
    return {mark.key: term.key for mark, term in pairwise(said) if mark.key in marks}


def _ranking(tokens: Sequence[Token]) -> tuple[frozenset[str], frozenset[str]] | None:
    keys = [token.key for token in tokens]
    verb = next((at for at, key in enumerate(keys) if key in class_keys("ranking_verb")), len(keys))
    pivots = ("over", "than", "to") if "prefer" in keys else ("over", "than")
    places = [
        at
        for at, key in enumerate(keys)
        if key in pivots and at > verb and keys[at - 1] != "prefer"
    ]
    if not places:
        return None
    above, below = tokens[: places[0]], tokens[places[0] :]
    return (
        frozenset(token.key for token in above if token.kind <= Kind.CALENDAR),
        frozenset(token.key for token in below if token.kind <= Kind.CALENDAR),
    )


def _is_past(verb: Sequence[Token]) -> bool:
    said = [token for token in verb if token.kind is not Kind.CUE or token.key != Cue.START]
    first = next((token for token in said if token.key not in ("really", "also")), None)
    if first is None or first.kind is Kind.CUE:
        return False
    return first.word in vocabulary.PAST_FORMS or (
        first.word.endswith("ed") and len(first.word) > 4
    )


def _features(tokens: Sequence[Token]) -> tuple[str, ...]:
    shapes: list[str] = []
    for token in tokens:
        if token.kind in (Kind.NAME, Kind.NUMBER, Kind.CALENDAR):
            shape = (
                "<clock>"
                if ":" in token.key and token.kind is Kind.NUMBER
                else f"<{token.kind.name}>"
            )
        else:
            shape = token.word if token.kind is Kind.CUE else token.key
        if token.kind is not Kind.BREAK and shape not in ("a", "an", "the", *shapes[-1:]):
            shapes.append(shape)
    singles = (token.key for token in tokens if token.kind in (Kind.NAME, Kind.CUE))
    pairs = (f"{first} {second}" for first, second in pairwise(shapes))
    roles = ("<role>" for token in tokens if token.key in ROLES)
    return tuple(dict.fromkeys((*shapes, *singles, *pairs, *roles)))
