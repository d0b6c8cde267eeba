"""What the dates and durations of one statement say about when it happened or holds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from winnowed.domain.time import Timing, aware
from winnowed.text.dates.days import ONE_DAY, Tenses, Unit, shift
from winnowed.text.dates.grammar import token_at
from winnowed.text.dates.mentions import DateMention, mentions_in, midnight
from winnowed.text.dates.tense import words_before
from winnowed.text.dates.tokens import Token, may_hold_date, tokenize
from winnowed.text.patterns import word_set

_FILLERS = word_set("about around over almost nearly roughly more than just like the another")
_PERFECT = word_set("ive weve theyve have has havent hasnt been")
_STATE = word_set("im am")
_NOT_YET = word_set("""
    going planning thinking heading flying leaving looking hoping moving travelling traveling will
    kept stored retained valid cached good every each usually
""")
_NEGATIONS = word_set("not wont cant dont doesnt isnt didnt cannot")
_BEGINNINGS = word_set("start starts begin begins open opens arrive arrives due move leave")
_LONGEST_DURATION = 120 * Unit.YEAR


def date_statement(text: str, reference: datetime, tenses: Tenses | None = None) -> Timing:
    """When a statement happened, and from and until when it holds, as far as it says."""
    if not may_hold_date(text):
        return Timing()
    tokens, reference = tokenize(text), aware(reference)
    timing = Timing()
    for mention in mentions_in(tokens, reference, tenses):
        timing = _with_mention(timing, mention, text[max(0, mention.start - 60) : mention.start])
    for index, token in enumerate(tokens):
        if token.word == "for":
            with suppress(ValueError, OverflowError):  # The duration runs off the calendar.
                timing = _with_duration(timing, tokens, index, reference)
    if timing.valid_from and timing.valid_to and timing.valid_to <= timing.valid_from:
        return replace(timing, valid_to=None)
    return timing


def _with_mention(timing: Timing, mention: DateMention, lead: str) -> Timing:
    """Of several dates in the same part, the first stands."""
    period = mention.period
    words = lead.lower().replace("'", "").replace("’", "").split()
    if mention.role == "until":
        # "I don't start until June" tells when something begins.
        if _NEGATIONS.intersection(words) and _BEGINNINGS.intersection(words):
            return replace(timing, occurred=timing.occurred or period)
        return replace(timing, valid_to=timing.valid_to or period.end)
    timing = replace(timing, occurred=timing.occurred or period)
    if mention.role == "since":
        return replace(timing, valid_from=timing.valid_from or period.start)
    if mention.is_range and timing.valid_from is None and timing.valid_to is None:
        return replace(timing, valid_from=period.start, valid_to=period.end)
    return timing


def _with_duration(
    timing: Timing, tokens: Sequence[Token], index: int, reference: datetime
) -> Timing:
    """Read "for three years" back from now after a perfect, and onward after a present state."""
    position = index + 1
    while position < index + 4 and token_at(tokens, position).word in _FILLERS:
        position += 1
    direction = token_at(tokens, position).tags.get("WHICH")
    position += direction is not None
    tags = token_at(tokens, position).tags
    count = tags.get("COUNT", tags.get("FEW"))
    position += count is not None
    length = token_at(tokens, position).tags.get("UNIT")
    has_article = token_at(tokens, index + 1).word == "the"
    if length is None or (count is None and not (direction and has_article)):
        return timing
    count, unit = count or 1, Unit(int(length))
    if count * unit > _LONGEST_DURATION or token_at(tokens, position + 1).word in ("ago", "-"):
        return timing
    lead, today = set(words_before(tokens, index)), reference.date()
    is_further = direction == 1 or token_at(tokens, index + 1).word == "another"
    is_ongoing = direction == -1 or token_at(tokens, position + 1).word == "now"
    if not is_further and (is_ongoing or (lead & _PERFECT and not lead & {"will"})):
        start = midnight(shift(today, -count, unit), reference)
        return Timing(None if direction else timing.occurred, timing.valid_from or start, None)
    if is_further or (lead & _STATE and not lead & _NOT_YET and timing.occurred is None):
        end = midnight(shift(today, count, unit) + ONE_DAY, reference)
        return Timing(None, timing.valid_from, timing.valid_to or end)
    if timing.valid_from and timing.valid_to is None:
        end = midnight(shift(timing.valid_from.date(), count, unit), reference)
        return replace(timing, valid_to=end)
    return timing
