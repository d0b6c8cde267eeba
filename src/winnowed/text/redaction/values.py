"""Redaction of JSON values, where a key's name can say what its value is."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from winnowed.text.redaction.masking import redact
from winnowed.text.redaction.names import NAME_KEYS, VALUE_KEYS, class_of_name, fits_class
from winnowed.text.redaction.repeats import KnownValues, ValueFinder, finder_of, is_worth_tracking
from winnowed.text.redaction.spans import Masked, Policy, SensitiveClass, mask_of


@dataclass(frozen=True, slots=True)
class RedactedValue:
    """A JSON value with masks in it; the other fields are those of `Redacted`."""

    value: Any
    masked: tuple[Masked, ...] = ()
    secrets: tuple[str, ...] = field(default=(), repr=False)


def redact_value(
    value: Any, policy: Policy, known: Iterable[str] | ValueFinder = ()
) -> RedactedValue:
    """Mask the strings, numbers and keys of a JSON value, leaving its structure as it is."""
    walk = _Walk(policy, finder_of(known))
    result = walk.visit(value, None)
    if walk.secrets:
        # A value named late may also stand, unnamed, in an earlier field.
        walk.known = KnownValues(walk.secrets)
        result = walk.visit(result, None)
    return RedactedValue(result, tuple(walk.masked), tuple(walk.secrets))


def _ends(key: Any, endings: tuple[str, ...]) -> bool:
    return str(key).lower().endswith(endings)


@dataclass(slots=True)
class _Walk:
    policy: Policy
    known: ValueFinder
    masked: dict[Masked, None] = field(default_factory=dict)
    secrets: dict[str, None] = field(default_factory=dict)

    def visit(self, value: Any, named: SensitiveClass | None) -> Any:
        if isinstance(value, Mapping):
            return self._visit_mapping(value)
        if isinstance(value, list | tuple):
            return [self.visit(item, named) for item in value]
        if isinstance(value, bool) or not isinstance(value, str | int):
            return value
        text = str(value)
        if named and self.policy.get(named) != "keep" and fits_class(text, named):
            self._note((named,), [text] if is_worth_tracking(text) else [])
            return mask_of(named)
        redacted = redact(text, self.policy, self.known)
        self._note(redacted.masked, redacted.secrets)
        return redacted.text if redacted.masked else value

    def _visit_mapping(self, mapping: Mapping[Any, Any]) -> dict[Any, Any]:
        result: dict[Any, Any] = {}
        # {"name": "DB_PASSWORD", "value": "tiger"}
        names = (
            item for key, item in mapping.items() if _ends(key, NAME_KEYS) and isinstance(item, str)
        )
        paired = next(filter(None, map(class_of_name, names)), None)
        for key, item in mapping.items():
            name = self.visit(key, None)
            if name in result:  # Two keys got the same mask; both values are kept.
                name = f"{name} {len(result) + 1}"
            named = class_of_name(str(key))
            result[name] = self.visit(item, named or (paired if _ends(key, VALUE_KEYS) else None))
        return result

    def _note(self, masked: Iterable[Masked], secrets: Iterable[str]) -> None:
        self.masked.update(dict.fromkeys(masked))
        self.secrets.update(dict.fromkeys(secrets))
