"""Words that a question about a memory may use, though the memory does not."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from winnowed.text.roles import ANIMALS, role_of
from winnowed.text.terms import terms

# By attribute: "I'm a florist" answers "what is my profession?".
_ASKED_WITH = {
    "residence": "live home city town country location based reside",
    "employer": "work company employ",
    "occupation": "job work profession career title",
    "manager": "boss report",
    "pay": "salary earn income wage",
    "vehicle": "car drive",
    "age": "old",
    "birthday": "born",
    "partner": "spouse married",
    "child": "kid children",
    "diet": "dietary eat food",
    "phone": "mobile",
    "computer": "laptop",
    "school": "study university degree education",
    "infrastructure": "deploy cloud hosting",
    "origin": "born birthplace hometown country nationality",
    "allergy": "allergic",
    "condition": "health medical",
    "medication": "medicine pill drug",
    "pastime": "hobby",
    "language": "speak",
    "pet": "animal",
}
# By relation: a dog answers "do I have pets?".
_KINDS_OF = {
    "pet": ANIMALS,
    "parent family": {"mother", "father"},
    "spouse partner married": {"wife", "husband", "spouse"},
    "partner": {"girlfriend", "boyfriend", "fiance"},
    "child kid family": {"son", "daughter", "child", "baby", "toddler"},
    "sibling family": {"sister", "brother", "twin"},
    "grandparent family": {"grandmother", "grandfather"},
    "grandchild family": {"grandson", "granddaughter"},
    "boss": {"manager"},
    "coworker": {"colleague"},
}


def implied_terms(text: str, attribute: str | None) -> set[str]:
    said = [word.strip('.,;:!?()"').removesuffix("'s").removesuffix("’s") for word in text.split()]
    roles = {role for word in said if (role := role_of(word))}
    words = [*roles, *(kinds for kinds, among in _KINDS_OF.items() if roles & among)]
    # A capital within a sentence makes a name: an Apple laptop is no fruit.
    forms = {*said, *(word.lower() for word in said[:1])}
    forms |= {form.removesuffix(ending) for form in forms for ending in ("s", "es")}
    words += [kinds for form in forms for kinds in _kinds().get(form, ())]
    if attribute and attribute != "other":
        words += [attribute.replace("_", " "), _ASKED_WITH.get(attribute, "")]
    return set(terms(" ".join(words)))


@cache
def _kinds() -> dict[str, list[str]]:
    """By word, the kinds of thing that it is: a cello answers "which instrument?"."""
    table = Path(__file__).with_name("kinds.txt").read_text(encoding="utf-8")
    found = defaultdict(list)
    for kinds, members in re.findall(r"(?m)^([\w -]+):(.*(?:\n .*)*)", table):
        for member in members.split():
            found[member].append(kinds)
    return found
