"""Redact the parts of one document. A secret that is found in one part is masked in all."""

import re
from collections.abc import Sequence
from typing import Any

from winnowed.documents.sections import Section
from winnowed.text.redaction import KnownValues, Policy, redact, redact_value
from winnowed.text.redaction.masking import with_masks
from winnowed.text.redaction.tags import find_private_tags

_HEADING_CHARS = 80


class Masker:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.classes: set[str] = set()
        self.secrets = KnownValues()

    def __call__(self, text: str) -> str:
        storable = re.sub("[\0\ud800-\udfff]", "\ufffd", text)
        result = redact(storable, self.policy, known=self.secrets)
        self.classes.update(result.masked)
        self.secrets.update(result.secrets)
        return result.text

    def value(self, value: Any) -> Any:
        result = redact_value(value, self.policy)
        self.classes.update(result.masked)
        self.secrets.update(result.secrets)
        return result.value

    def tagged(self, text: str) -> str:
        """Private tags may span sections, and a parser drops them, so they are read first."""
        spans = list(find_private_tags(text))
        self.classes.update(span.kind for span in spans)
        return with_masks(text, spans)

    def sections(self, found: Sequence[Section]) -> list[Section]:
        headings = {each: self(each) for each in dict.fromkeys(h for s in found for h in s.path)}
        bodies = [self._under(headings[s.path[-1]] if s.path else "", s.text) for s in found]
        headings = {each: self._in_hindsight(masked) for each, masked in headings.items()}
        return [
            Section(tuple(headings[each] for each in section.path), self._in_hindsight(body))
            for section, body in zip(found, bodies, strict=True)
        ]

    def _under(self, heading: str, text: str) -> str:
        """A heading may say what the value below it is."""
        if not heading or len(heading) > _HEADING_CHARS or "\n" in heading:
            return self(text)
        line = f"# {heading}\n\n"
        masked = self(line + text)
        return masked.removeprefix(line) if masked.startswith(line) else self(text)

    def _in_hindsight(self, text: str) -> str:
        return with_masks(text, list(self.secrets.find(text)))
