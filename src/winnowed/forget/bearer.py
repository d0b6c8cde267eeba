"""Whether a sighting of a name means the one who is being forgotten, or a namesake."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Literal

from winnowed.domain.entities import Entity
from winnowed.errors import ConflictError, NotFoundError
from winnowed.forget.names import Naming, closed_up, is_everyday, words_of
from winnowed.forget.sightings import Key, Sighting, Spellings
from winnowed.forget.spans import FoundWords
from winnowed.store import entities
from winnowed.store.transaction import Transaction
from winnowed.text.aliases import alias_key, hint_keys, is_title
from winnowed.text.spelling import is_respelling

Linked = Literal["here", "elsewhere"] | None
"""Whether a memory's recorded mentions are of this entity, or of a namesake."""

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})


class Bearer:
    """Show it every text with `observe` before asking about any: one namesake changes the rest."""

    def __init__(self, tx: Transaction, asked: str, naming: Naming) -> None:
        self.entity = entity = _entity(tx, asked)
        name = entity.name if entity and entity.id == asked else asked
        recorded = entities.names_of(tx, [entity.id])[entity.id] if entity else set()
        keys = {key for each in (name, *recorded) for key in _keys_of(each)}
        long = {key for key in keys if len(key) > 1}
        as_written = {tuple(w.key for w in words_of(alias_key(n))) for n in (name, *recorded)}
        self._transliterated = long - as_written
        self._kind = entity.kind if entity else "thing"
        self._naming = naming
        self._recorded = {key[0] for key in keys - long}
        self._firsts = {key[0] for key in long}
        ends = self._firsts | {key[-1] for key in long}
        self._short = {word for word in ends if len(word) > 1 and not word.isdigit()}
        self._asked = {key[0] for key in _keys_of(name) if len(key) == 1}
        """The word that the caller gave, if it was just one."""

        single = self._short | self._recorded
        found = entities.aliases(tx, {*single, *map(" ".join, long)})
        others = [each for each in found if entity is None or each.entity.id != entity.id]
        twins = [each for each in others if each.exact and self._is_apart_from(each.entity)]
        self.namesakes = {each.entity.id for each in twins}
        self._twinned = {each.key for each in twins}
        self._has_full_twin = any(" " in key for key in self._twinned)
        held = entities.names_of(tx, {each.entity.id for each in others}).values()
        longer = {key for names in held for each in names for key in _keys_of(each)}
        longer = {key for key in longer if len(key) > 1 + is_title(key[0])}
        is_person = self._kind == "person"
        capitals = (alias_key(each) for each in recorded or [name] if each.isupper())
        acronyms = frozenset(filter(is_everyday, capitals))
        self.spellings = Spellings(
            frozenset(long),
            frozenset(single),
            frozenset(longer - long),
            acronyms,
            is_person,
            naming,
        )
        self.words = self.spellings.words

        self._seen: dict[str, list[Sighting]] = {}
        self._roles: set[str] = set()
        self._anchored: set[str] = set()
        """The places that hold the name in full."""
        self._rivals: dict[str, set[str]] = defaultdict(set)
        """For each word, the places where it is part of someone else's name."""
        self._introduced: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        """For each word and role, the places where a bearer of the bare word has that role."""
        self._as_word: dict[str, set[str]] = defaultdict(set)
        self._longer = {key[-2:] for key in longer - long}
        """Pairs of words that are another's name, even where the first opens a sentence."""

    def observe(self, text: str, place: str, linked: Linked = None) -> bool:
        """Returns whether the text has any of the name's words."""
        for seen in (found := self._sightings(text)):
            if seen.form == "other" and seen.follows and not (seen.title or seen.role):
                self._longer.add((seen.follows, seen.word))
            if self._is_anothers(seen, linked):
                self._rivals[seen.word].add(place)
            elif seen.form == "long" or (linked == "here" and seen.word in self._twinned):
                self._anchored.add(place)
                self._roles.update(filter(None, [seen.role]))
            elif seen.form == "word":
                self._as_word[seen.word].add(place)
            elif seen.form == "single" and seen.role:
                self._introduced[seen.word][seen.role].add(place)
        return bool(found)

    def in_text(self, text: str, place: str, linked: Linked = None) -> list[FoundWords]:
        return self._hits(self._sightings(text), place, linked)

    def in_label(self, text: str, place: str) -> list[FoundWords]:
        return self._hits(self.spellings.in_label(text), place, None)

    def _sightings(self, text: str) -> list[Sighting]:
        if text not in self._seen:
            if not (found := self.spellings.in_text(text)):
                return found
            self._seen[text] = found
        return self._seen[text]

    def _hits(self, sightings: Iterable[Sighting], place: str, linked: Linked) -> list[FoundWords]:
        return [
            FoundWords(seen.start, seen.end, self._is_sure(seen, place, linked))
            for seen in sightings
            if seen.form != "word" and (seen.form != "other" or not self._is_named_apart(seen))
        ]

    def _is_anothers(self, seen: Sighting, linked: Linked) -> bool:
        """A link to one who has only part of the name says nothing against the whole of it."""
        is_whole = seen.form == "long" and not self._has_full_twin
        return seen.form == "other" or (linked == "elsewhere" and not seen.title and not is_whole)

    def _is_named_apart(self, seen: Sighting) -> bool:
        """ "Felix Braun" is plainly not Felix Okoro, but may be the Felix who was asked for."""
        # "Rob Tallis" may be Robert Tallis, or his son.
        may_be_kin = self._kind == "person" and seen.word in self._short - self._firsts
        return (
            bool(seen.word) and seen.word not in self._asked and not (may_be_kin and seen.follows)
        )

    def _is_sure(self, seen: Sighting, place: str, linked: Linked) -> bool:
        word = seen.word
        is_longer = (seen.follows, word) in self._longer and not is_everyday(seen.follows)
        if is_longer or self._is_anothers(seen, linked):
            return False
        if seen.form == "long":
            is_told = not self._has_full_twin or linked == "here" or place not in self._rivals[word]
            return is_told and not any(self._strangers(each) for each in self._asked)
        if seen.form == "doubtful":
            # The linker takes any opening word that is also a name for that name.
            is_listed = linked == "here" and not self._as_word[word]
            is_known = place in self._anchored or self._is_introduced(word, place)
            is_listed = seen.capitalised and (is_listed or (seen.leads and is_known))
            if not word or is_everyday(word) or not is_listed:
                return False
        if not seen.capitalised and place in self._as_word[word] and not self._naming.is_rare(word):
            return False
        if word in self._twinned and not seen.title:
            return linked == "here" or self._stands_alone(word, place)
        if word in self._asked or word not in self._short:
            return self._is_the_one_asked(seen, place)
        return self._is_short_for_it(seen, place)

    def _is_the_one_asked(self, seen: Sighting, place: str) -> bool:
        is_split = bool(self._strangers(seen.word))
        if seen.role:
            return not (is_split and seen.role in self._roles)
        return place not in self._rivals[seen.word] and not (is_split and place in self._anchored)

    def _is_short_for_it(self, seen: Sighting, place: str) -> bool:
        word, is_person = seen.word, self._kind == "person"
        if seen.role and (not seen.title or self._roles):
            return seen.role in self._roles
        if self._rivals[word] or (self._strangers(word) and not seen.title):
            return self._stands_alone(word, place)
        if is_person or seen.title or word in self._recorded or self._naming.is_rare(word):
            return True
        # "York" is not short for "New York", but "Victor" may be for an unknown "Victor Crane".
        return self._kind == "thing" and word in self._firsts and place in self._anchored

    def _is_introduced(self, word: str, place: str) -> bool:
        return any(place in places for places in self._introduced[word].values())

    def _stands_alone(self, word: str, place: str) -> bool:
        is_contested = place in self._rivals[word] or place in self._strangers(word)
        return place in self._anchored and not is_contested

    def _strangers(self, word: str) -> set[str]:
        """Where the bare word has a role that the full name never has: "my son Felix"."""
        if word not in self._short:
            return set()
        roles = self._introduced[word]
        return {place for role in roles.keys() - self._roles for place in roles[role]}

    def _is_apart_from(self, other: Entity) -> bool:
        """The linker joins neither "Dr. Quill" nor a name of unknown kind to a longer form."""
        words = [word.key for word in words_of(other.name)]
        if tuple(words) in self._transliterated:
            return False
        if len(words) == 2 and is_title(words[0]) and words[1] in self._short:
            return False
        return self._kind != "thing" or other.kind not in ("person", "thing")


def _entity(tx: Transaction, asked: str) -> Entity | None:
    key = alias_key(asked)
    by_id = entities.names_of(tx, [asked]).get(asked, ())
    found = entities.aliases(tx, {key, *hint_keys(key), *map(alias_key, by_id)})
    if asked.startswith("ent_"):
        for each in found:
            if each.entity.id == asked:
                return each.entity
        raise NotFoundError(f"No entity has the id {asked!r} here. List the entities to find it.")
    exact = _distinct(each.entity for each in found if each.exact and each.key == key)
    if len(exact) > 1:
        listed = ", ".join(f"{each.id} ({each.kind})" for each in exact)
        raise ConflictError(f"Several entities are called {asked!r}. Give an id: {listed}.")
    # "Tom" is not forgotten because he is part of "Tom Baker Ltd".
    alike = _distinct(
        each.entity
        for each in found
        if (each.key == key and each.entity.kind == "person")
        or (" " in key and is_respelling(key, alias_key(each.entity.name)))
    )
    return next(iter(exact or (alike if len(alike) == 1 else ())), None)


def _distinct(found: Iterable[Entity]) -> Collection[Entity]:
    return {each.id: each for each in found}.values()


def _keys_of(name: str) -> set[Key]:
    """A name's folded words, also as German writes them where it has no umlauts."""
    spelt = (words_of(alias_key(closed_up(each))) for each in (name, name.translate(_UMLAUTS)))
    return {tuple(word.key for word in words) or (name.strip(),) for words in spelt}
