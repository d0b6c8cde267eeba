"""What each number in a statement counts or measures."""

from collections import defaultdict
from collections.abc import Sequence

from winnowed.write.reconcile.claims import vocabulary
from winnowed.write.reconcile.claims.tokens import Kind, Token

MEASURES = ("<span>", "<hours>", "<rate>", "<clock>", "<date>", "<number>")
"""The kinds of amount. Any other measure is one of these after a term of the statement."""
_SPANS = {
    **dict.fromkeys(vocabulary.TIME_UNITS, "<span>"),
    **dict.fromkeys(("second", "seconds", "minute", "minutes", "hour", "hours"), "<hours>"),
}
_RATES = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth"
_COUNTS = {word: str(number) for number, word in enumerate(_ORDINALS.split(), 3)}
_BEFORE_A_SPAN = frozenset({"for", "about", "around", "almost", "nearly", "over", "half", "been"})


def quantities(tokens: Sequence[Token]) -> dict[str, set[str]]:
    """The amounts by kind, and by the terms beside them: "page 40" gives 40 of "page"."""
    found = defaultdict(set)
    for at in range(len(tokens)):
        if measured := _amount_at(tokens, at):
            kind, amount = measured
            before = [t.key for t in tokens[max(0, at - 6) : at] if _is_anchor(t)][-2:]
            after = [t.key for t in tokens[at + 1 : at + 4] if _is_anchor(t)][:2]
            for measure in (kind, *(f"{term} {kind}" for term in (*before, *after))):
                found[measure].add(amount)
    return dict(found)


def _is_anchor(token: Token) -> bool:
    return token.kind <= Kind.NAME and token.word not in _SPANS


def _amount_at(tokens: Sequence[Token], at: int) -> tuple[str, str] | None:
    token = tokens[at]
    if token.kind > Kind.CALENDAR:
        return None
    before = tokens[at - 1] if at else token
    is_counted = before.kind is Kind.NUMBER or before.key == "half"
    count = before.key if is_counted else "1"
    if token.word in _SPANS:
        is_vague = token.word.endswith("s") and not is_counted
        return None if is_vague else (_SPANS[token.word], f"{count} {token.word.rstrip('s')}")
    if unit := _RATES.get(token.word):
        if before.word in _BEFORE_A_SPAN:
            return _SPANS[unit], f"{count} {unit}"  # "A month" was read as "monthly".
        return "<rate>", f"{tokens[at - 2].key if at > 1 and before.key == 'time' else 1} {unit}"
    if token.kind is not Kind.NUMBER:
        return ("<number>", _COUNTS[token.word]) if token.word in _COUNTS else None
    after = tokens[min(at + 1, len(tokens) - 1)]
    if ":" in token.key:
        return "<clock>", token.key
    if before.word in vocabulary.MONTHS or after.word in vocabulary.MONTHS:
        return "<date>", token.key
    return None if after.word in _SPANS else ("<number>", token.key)
