"""Change the grammatical person of a sentence."""

import re

from winnowed.text.patterns import LazyPattern
from winnowed.write.extraction.grammar import ADVERB, AUXILIARIES, PAST, PREPOSITION

_SECOND_OR_FIRST = LazyPattern(
    rf"""\b(?P<before>(?:{PREPOSITION}|call|give|send|show|tell|remind|contact|help|email
      |address|helps|helped|makes|made|told)\ )?
    (?P<word>you\ are|you\ were|are\ you|you're|you've|you'd|you'll|yourself|yours|your|you)\b"""
)
_SWAPPED = {
    "you are": "I am",
    "you were": "I was",
    "are you": "am I",
    "you're": "I'm",
    "you've": "I've",
    "you'd": "I'd",
    "you'll": "I'll",
    "yourself": "myself",
    "yours": "mine",
    "your": "my",
    "you": "I",
}
_FIRST_PERSON = LazyPattern(
    rf"""(?<![\w"/-])(?:(?P<paired>and\ )?(?P<subject>i(?:'(?:m|ve|ll|d))?|im|ive)(?![\w./'-])
    (?P<adverbs>(?:\ {ADVERB}\b){{0,3}})(?:\ (?P<verb>[a-z']+))?|(?P<other>myself|mine|my|me)\b)"""
)
_PLURAL = LazyPattern(r"\b(?:we|our|us|ourselves)\b")
_THEY = LazyPattern(r"\b(?:they|them|their)\b")
_UNINFLECTED = LazyPattern(rf"(?:{PAST}|\w+n't|cannot|gotta|and|or|to|the|an?|in|at)$")
_THIRD_PERSON = {"am": "is", "have": "has", "do": "does", "don't": "doesn't", "dont": "doesn't"} | {
    "haven't": "hasn't"
}
_CONTRACTED = {"m": "am", "ve": "have", "ll": "will", "d": "would"}
_AS_THEY = {"my": "their", "me": "them", "mine": "theirs", "myself": "themselves"}


def swap_persons(text: str) -> str:
    """Turn words addressed to the speaker into the speaker's own: "your dog" to "my dog"."""

    def swap(match: "re.Match[str]") -> str:
        word, before = match["word"].lower(), match["before"] or ""
        is_object = before or match.end() >= len(text.rstrip("?"))
        return before + ("me" if is_object and word == "you" else _SWAPPED[word])

    return _SECOND_OR_FIRST.compiled.sub(swap, text)


def attribute(statement: str, name: str) -> str:
    """Say a first-person statement of a named speaker, so that it reads alone."""
    first = _FIRST_PERSON.compiled.search(statement)
    plural = _PLURAL.compiled.search(statement)
    if (
        not first
        or '"' in statement[: first.start()]
        or (plural and plural.start() < first.start())
    ):
        return f"{name}: {statement}"
    # Later mentions become "they", unless the sentence already uses that for someone else.
    repeat_name = _THEY.compiled.search(statement) is not None

    def rewrite(match: "re.Match[str]") -> str:
        if statement.count('"', 0, match.start()) % 2:
            return match[0]
        named = repeat_name or match.start() == first.start() or bool(match["paired"])
        if word := (match["other"] or "").lower():
            if not named or word == "myself":
                return _AS_THEY[word]
            return name if word == "me" else f"{name}'s"
        return _with_verb(match, name if named else None, joint_subject=_is_joint(match))

    return _FIRST_PERSON.compiled.sub(rewrite, statement)


def _is_joint(match: "re.Match[str]") -> bool:
    """Whether this is the "I" of "my sister and I", whose verb is already plural."""
    return bool(match["paired"]) and match.string.count(" ", 0, match.start()) <= 3


def _with_verb(match: "re.Match[str]", name: str | None, *, joint_subject: bool) -> str:
    auxiliary = _CONTRACTED.get(match["subject"].lower()[1:].lstrip("'"))
    verb = match["verb"] or ""
    if auxiliary == "would" and verb.endswith(("ed", "been")) and verb != "need":
        auxiliary = "had"
    finite = auxiliary or verb
    if name is None:
        finite = {"am": "are", "was": "were", "wasn't": "weren't"}.get(finite, finite)
    elif finite and not joint_subject:
        finite = _conjugate(finite)
    tail = _AS_THEY.get(verb, verb) if auxiliary else finite
    words = [name or "they", finite if auxiliary else "", match["adverbs"].strip(), tail]
    return (match["paired"] or "") + " ".join(filter(None, words))


def _conjugate(verb: str) -> str:
    if verb in _THIRD_PERSON:
        return _THIRD_PERSON[verb]
    if verb in AUXILIARIES.split() or _UNINFLECTED.compiled.match(verb):
        return verb
    if re.search(r"[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return f"{verb}es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else f"{verb}s"
