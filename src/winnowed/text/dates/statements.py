"""What the dates and durations of one statement say about when it happened or holds."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import product

from winnowed.domain.time import Timing, aware
from winnowed.text.dates.days import ONE_DAY, Tense, Unit, shift
from winnowed.text.dates.glossary import in_english
from winnowed.text.dates.grammar import token_at
from winnowed.text.dates.mentions import DateMention, mentions_in, midnight
from winnowed.text.dates.tense import Marked, Tenses, words_before
from winnowed.text.dates.tokens import Token, may_hold_date, respelt, tokenize
from winnowed.text.patterns import word_set

_FILLERS = word_set("about around over almost nearly roughly more than just like the another")
_PERFECT = word_set("ive weve theyve have has havent hasnt been")
_STATE = word_set("im am")
_HABITS = word_set("good every each usually")
_NEGATIONS = word_set("not wont cant dont doesnt isnt didnt cannot")
_LEADS = word_set("since from until till til")
_LONGEST_DURATION = 120 * Unit.YEAR


def date_statement(text: str, reference: datetime, tenses: Tenses | None = None) -> Timing:
    """When a statement happened, and from and until when it holds, as far as it says."""
    if not (may_hold_date(text) or (tenses and tenses.marked)):
        return Timing()
    tokens, reference = tokenize(text), aware(reference)
    found = list(mentions_in(tokens, reference, tenses or Tense.UNKNOWN))
    overall = tenses.overall if tenses else Tense.UNKNOWN
    timing = Timing()
    for mention in _as_marked(found, text, reference, tenses) if tenses else found:
        timing = _with_mention(timing, mention, text, overall, reference)
    for index, token in enumerate(tokens):
        if token.word == "for":
            with suppress(ValueError, OverflowError):  # The duration runs off the calendar.
                timing = _with_duration(timing, tokens, index, overall, reference)
    if timing.valid_from and timing.valid_to and timing.valid_to <= timing.valid_from:
        return replace(timing, valid_to=None)
    return timing


def _as_marked(
    found: Sequence[DateMention], text: str, reference: datetime, tenses: Tenses
) -> Iterator[DateMention]:
    """The times that the reader marked, and then the others that are no habit."""
    for marked in tenses.marked:
        inside = [each for each in found if each.start < marked.end and marked.start < each.end]
        glossed = _read_glossed(text, marked, reference) if marked.is_foreign else []
        yield from glossed or inside or _read_alone(text, marked, reference)
    holds = tenses.overall is Tense.UNKNOWN
    for each in found:
        is_habit = holds and each.may_recur and each.role == "at"
        if not (is_habit or tenses.marks(each.start, each.end)):
            yield each


def _read_glossed(text: str, marked: Marked, reference: datetime) -> list[DateMention]:
    english = in_english(text[marked.start : marked.end], is_past=marked.tense is Tense.PAST)
    found = (
        _read_alone(english, Marked(0, len(english), marked.tense), reference) if english else []
    )
    return [replace(each, start=marked.start, end=marked.end) for each in found]


def _read_alone(text: str, marked: Marked, reference: datetime) -> list[DateMention]:
    """Read "fri", "1987" or "3.15" where only a time can stand, since the reader says it is one."""
    lead = [word for word in _words_before(text, marked.start)[-1:] if word in _LEADS]
    words = text[marked.start : marked.end].removesuffix("'s").removesuffix("’s")
    # "Since two weeks" is how many people say "since two weeks ago".
    ago = " ago" if lead == ["since"] or words.lower().startswith("since ") else ""
    frames = ("on {}", "in {}", "on the {}", "{}" + ago)
    for spelling, frame in product(dict.fromkeys((words, respelt(words))), frames):
        alone = " ".join([*lead, frame.format(spelling)])
        tenses = Tenses([Marked(0, len(alone), marked.tense)])
        for mention in mentions_in(tokenize(alone), reference, tenses):
            return [replace(mention, start=marked.start, end=marked.end)]
    return []


def _words_before(text: str, offset: int) -> list[str]:
    return text[max(0, offset - 60) : offset].lower().replace("'", "").replace("’", "").split()


def _with_mention(
    timing: Timing, mention: DateMention, text: str, overall: Tense, reference: datetime
) -> Timing:
    """Of several dates in the same part, the first stands."""
    period = mention.period
    if mention.role == "until":
        # "I don't start until June" and "it was put off until June" tell when it is to be.
        if overall is not Tense.UNKNOWN and period.end > reference:
            timing = replace(timing, occurred=timing.occurred or period)
            if overall is Tense.PAST or _NEGATIONS & {*_words_before(text, mention.start)}:
                return timing
        return replace(timing, valid_to=timing.valid_to or period.end)
    timing = replace(timing, occurred=timing.occurred or period)
    if mention.role == "since":
        return replace(timing, valid_from=timing.valid_from or period.start)
    if mention.is_range and timing.valid_from is None and timing.valid_to is None:
        return replace(timing, valid_from=period.start, valid_to=period.end)
    return timing


def _with_duration(
    timing: Timing, tokens: Sequence[Token], index: int, overall: Tense, reference: datetime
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
    holds_now = overall is Tense.UNKNOWN and lead & _STATE and not lead & _HABITS
    if is_further or (holds_now and timing.occurred is None):
        end = midnight(shift(today, count, unit) + ONE_DAY, reference)
        return Timing(None, timing.valid_from, timing.valid_to or end)
    if timing.valid_from and timing.valid_to is None:
        end = midnight(shift(timing.valid_from.date(), count, unit), reference)
        return replace(timing, valid_to=end)
    return timing
