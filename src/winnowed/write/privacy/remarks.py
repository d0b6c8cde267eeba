"""Find the sentences of later turns that repeat what was said off the record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from winnowed.text.cues import names_in
from winnowed.text.redaction.spans import MASK, MaskSpan
from winnowed.text.sentences import sentences
from winnowed.text.terms import terms
from winnowed.write.privacy.key import TraceKey

# In a remark of more terms than this, sharing one ordinary term is chance.
_SHORT_REMARK = 30
_SHARED_WITH_LONG_REMARK = 3
_LONG_TERM = 7


@dataclass(slots=True)
class PrivateRemark:
    """The tags of a private remark's terms, less those that have since been said on the record."""

    terms: set[str]
    telling: set[str]
    size: int

    def is_repeated_by(self, said: set[str], *, answering: bool) -> bool:
        """The answer to a remark is about it, so less has to match than in any later turn."""
        if not self.telling.isdisjoint(said):
            return True
        if answering:
            enough = 1 if self.size <= _SHORT_REMARK else _SHARED_WITH_LONG_REMARK
        else:
            enough = max(min(2, self.size), (self.size + 1) // 2)
        return len(self.terms & said) >= enough


def tags_in(text: str, key: TraceKey) -> set[str]:
    return set(map(key.tag, set(terms(MASK.sub(" ", text)))))


def telling_tags(text: str, key: TraceKey) -> set[str]:
    """Of names and figures and, in a short remark, of long words."""
    found = set(terms(text))
    telling = {term for term in found if len(term) > 2 and not term.isalpha()}
    if len(found) <= _SHORT_REMARK:
        telling |= {term for term in found if len(term) >= _LONG_TERM}
    return set(map(key.tag, telling.union(terms(" ".join(names_in(text, opening=False))))))


def find_repeats(
    text: str, remarks: Sequence[PrivateRemark], answered: PrivateRemark | None, key: TraceKey
) -> Iterator[MaskSpan]:
    def repeats(part: str) -> bool:
        said = tags_in(part, key)
        return any(each.is_repeated_by(said, answering=each is answered) for each in remarks)

    # Most turns fail as a whole, which spares splitting them.
    if remarks and repeats(text):
        yield from (MaskSpan(a, b, "private") for a, b in sentences(text) if repeats(text[a:b]))
