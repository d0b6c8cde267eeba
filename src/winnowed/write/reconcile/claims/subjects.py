"""Who or what a statement is about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from winnowed.text.roles import ROLE_WORDS, ROLES
from winnowed.write.reconcile.claims import vocabulary
from winnowed.write.reconcile.claims.cues import Cue
from winnowed.write.reconcile.claims.tokens import Kind, Token, class_keys

_LONGEST_SUBJECT = 16
_VERB_CUES = (Cue.LOOSE, Cue.CHANGE, Cue.SWAP, Cue.END, Cue.GONE)
_ACT_FOR_OTHERS = frozenset(
    {"doctor", "cardiologist", "psychiatrist", "dentist", "therapist", "landlord", "manager"}
)


@dataclass(frozen=True, slots=True)
class Subject:
    """ "My brother Teo" is the speaker's, with the role "brother" and the name "teo"."""

    of_speaker: bool = True
    roles: tuple[str, ...] = ()
    names: frozenset[str] = frozenset()
    topic: frozenset[str] = frozenset()
    """The content words before the verb: "staging server", "favourite band"."""
    end: int = 0
    """The position of the verb."""

    @property
    def is_other(self) -> bool:
        return bool(self.roles or self.names)


def find_subject(tokens: Sequence[Token]) -> Subject:
    start = _after_preamble(tokens)
    end = _verb_position(tokens, start)
    if end is None:
        opening = [token.key for token in tokens[start : start + 2]]
        if len(opening) == 2 and opening[0] in vocabulary.POSSESSIVE and opening[1] in ROLES:
            return Subject(True, (opening[1],), end=start + 2)
        return Subject(end=start)
    phrase, rest = tokens[start:end], tokens[end:]
    # With nothing after "have", the noun is its object: Japanese leaves out the "I".
    is_owned = [token.key for token in rest if token.kind is not Kind.BREAK] == ["have"]
    if is_owned or any(token.key in vocabulary.FIRST_PERSON for token in phrase):
        return Subject(end=end)
    content = [token for token in phrase if token.kind <= Kind.CALENDAR]
    topic = frozenset(token.key for token in content)
    names = frozenset(token.key for token in content if _may_be_name(token, phrase))
    if phrase[0].key in ("their", "his", "her"):
        return Subject(False, (phrase[0].key,), frozenset(), topic, end)
    if phrase[0].key != "the" and _ends_on_party(phrase):
        return _party(phrase, rest, Subject(True, (), names - ROLE_WORDS, topic, end))
    if any(token.key in vocabulary.POSSESSIVE for token in phrase):
        return Subject(topic=topic, end=end)
    if not content or (_turns_to_speaker(rest) and not any(map(_is_role, phrase))):
        return Subject(end=end)
    named = phrase[0].key != "the" and all(_may_be_name(token, phrase) for token in content[:2])
    owns = "'s" in (token.key for token in phrase[1:3]) and _may_be_name(phrase[0], phrase)
    return Subject(False, (), names if named or owns else frozenset(), topic, end)


def _party(phrase: Sequence[Token], rest: Sequence[Token], base: Subject) -> Subject:
    """The subject of a phrase that ends on a role: "my sister Noor", "Teo's girlfriend"."""
    roles = [token.key for token in phrase if _is_role(token)]
    possessed = any(token.key in vocabulary.POSSESSIVE for token in phrase)
    if _gives_name(rest) and not (base.names and possessed):
        roles.pop()  # "My manager is Tom" is about the speaker.
    elif _acts_on_speaker(roles[-1], rest):
        return Subject(end=base.end)
    if roles and base.names and not possessed and _names_owner(phrase):
        return replace(
            base, of_speaker=False, roles=(*sorted(base.names), *roles), names=frozenset()
        )
    return replace(base, of_speaker=possessed or not base.names, roles=tuple(roles))


def _is_role(token: Token) -> bool:
    """German gives every noun a capital, so "meine Schwester" is no name."""
    return token.key in ROLES and (token.kind is Kind.WORD or token.word != token.key)


def _acts_on_speaker(role: str, rest: Sequence[Token]) -> bool:
    """True of "my doctor raised my dose", but not of "my doctor moved to Leeds"."""
    said = [token for token in rest if token.key not in vocabulary.AUXILIARIES][:3]
    if role not in _ACT_FOR_OTHERS or len(said) < 2 or said[1].key in vocabulary.PREPOSITIONS:
        return False
    return said[0].kind is Kind.CUE or said[1].key in (*vocabulary.SELF, "the")


def _after_preamble(tokens: Sequence[Token]) -> int:
    """Skip "Honestly," and "In our lab,": they are not the subject."""
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if token.key in vocabulary.PREPOSITIONS:
            ahead = range(at + 1, min(at + 7, len(tokens)))
            stops = (",", *vocabulary.FIRST_PERSON)
            at = next((each for each in ahead if tokens[each].key in stops), at + 1)
        elif token.kind is Kind.BREAK or _is_filler(token):
            at += 1
        else:
            break
    return at


def _is_filler(token: Token) -> bool:
    if token.kind is Kind.CUE:
        return token.key not in _VERB_CUES
    opens_clause = token.key in vocabulary.SELF or token.key in vocabulary.AUXILIARIES
    return (
        token.kind is Kind.FUNCTION
        and not opens_clause
        and token.key not in ("the", "it", "their", "his", "her")
    )


def _verb_position(tokens: Sequence[Token], start: int) -> int | None:
    """None where the clause opens with its verb, or has none: its subject is the speaker."""
    for at in range(start, min(start + _LONGEST_SUBJECT, len(tokens))):
        token = tokens[at]
        if token.key in vocabulary.FIRST_PERSON:
            return at + 1
        following = tokens[at + 1] if at + 1 < len(tokens) else token
        if token.key in vocabulary.AUXILIARIES and token.kind is Kind.FUNCTION:
            return at if at > start else None
        if token.kind is Kind.CUE and token.key in _VERB_CUES:
            return at if at > start else None
        if token.kind is not Kind.WORD or following.key in vocabulary.AUXILIARIES:
            continue
        if at == start:
            if _opens_with_verb(token, following) and not _has_later_verb(tokens[at + 1 : at + 6]):
                return None
        elif _is_verb(token, tokens[at - 1], at - 1 == start):
            return at
    return None


def _opens_with_verb(token: Token, following: Token) -> bool:
    if token.word in vocabulary.PAST_FORMS or token.word in vocabulary.VERBS:
        return following.kind is not Kind.NUMBER
    takes_object = following.kind is Kind.FUNCTION and following.key != "'s"
    return takes_object and token.key not in ROLES and following.key not in ("of", "de")


def _has_later_verb(tokens: Sequence[Token]) -> bool:
    """Tells "Revenue in 2023 was…" from "Reply in French"."""
    for token in tokens:
        if token.kind is Kind.BREAK or token.key in vocabulary.SELF or token.key in ("that", "it"):
            break
        if token.key in vocabulary.COPULAS:
            return True
    return False


def _is_verb(token: Token, before: Token, before_opens: bool) -> bool:
    if before.kind is Kind.FUNCTION and before.key not in ("it", "always", "still", "usually"):
        return False
    inflected = token.word.endswith(("s", "ed")) or token.word in vocabulary.PAST_FORMS
    if token.key in class_keys("verb"):
        return inflected or before.word.endswith("s") or before.key in ROLES
    if before.key in ROLES and token.key in ROLES:
        return token.word.endswith("s")
    if before.kind is Kind.NUMBER:
        return token.word.endswith("ed")
    after_name = before.kind in (Kind.NAME, Kind.CUE) or before.key in ROLES or before_opens
    return inflected and after_name and (token.key not in ROLES or before_opens)


def _ends_on_party(phrase: Sequence[Token]) -> bool:
    """True of "my dog" and "my wife's car", but not of "my customer number"."""
    last = max((at for at, token in enumerate(phrase) if _is_role(token)), default=None)
    if last is None:
        return False
    return phrase[last].word.endswith("s") or all(
        token.kind is not Kind.WORD for token in phrase[last + 1 : last + 2]
    )


def _names_owner(phrase: Sequence[Token]) -> bool:
    """True of "Teo's girlfriend", who is not Teo."""
    return any(first.key == "'s" and second.key in ROLES for first, second in pairwise(phrase))


def _may_be_name(token: Token, phrase: Sequence[Token]) -> bool:
    return token.kind is Kind.NAME or (token == phrase[0] and token.kind is Kind.WORD)


def _gives_name(rest: Sequence[Token]) -> bool:
    said = [token for token in rest if token.kind is not Kind.CUE]
    if len(said) < 2 or not (said[0].key in vocabulary.COPULAS or said[0].word == "named"):
        return False
    after = [
        token
        for token in said[1:]
        if token.kind is not Kind.BREAK and token.word not in ("named", *vocabulary.TITLES)
    ]
    return bool(after) and all(token.kind is Kind.NAME for token in after)


def _turns_to_speaker(rest: Sequence[Token]) -> bool:
    """True of "Emacs is my editor", "Porto is where I live" and "Tidewater hired me"."""
    said = [token.key for token in rest[:6] if token.kind is not Kind.CUE]
    if "me" in said[:4] or "us" in said[:3]:
        return True
    linked = bool(said) and said[0] in vocabulary.AUXILIARIES
    others = {"a", "an", "in", "at", "with", "to", "for", "on"}
    for key in said[1:] if linked else ():
        if key in others:
            break
        if key in vocabulary.SELF:
            return True
    return False
