"""Turn the clauses that passed the gate into statements that stand alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from winnowed.domain.findings import Rejection, Span, Vector
from winnowed.write.extraction.clauses import Clause, is_passing
from winnowed.write.extraction.gate import Verdict
from winnowed.write.extraction.references import (
    are_about_two_people,
    content_words,
    is_elliptical,
    lacks_subject,
    loose_pronoun,
    name_person,
    name_thing,
    people,
)
from winnowed.write.extraction.topics import opener_of, topic_for
from winnowed.write.extraction.turns import Said, Turn
from winnowed.write.extraction.wording import as_sentence, tidy, with_topic

_LOOK_BACK = 4
_LONGEST_JOINED = 400
_LONGEST_LEAD = 80
_ENOUGH_CONTENT = 3
_SELF_EXPLAINING = 10
_SURELY_OWN = 0.85
_LEANS, _LEANS_WITH_A_NAME, _LACKS_TOPIC = 0.2, 0.45, 0.5
_STEP = 0.9
_SALIENT = 1.5
_DEPENDENT = "it does not stand alone"


@dataclass(frozen=True, slots=True)
class Draft:
    statement: str
    span: Span
    verdict: Verdict
    context: tuple[Span, ...] = ()
    implied: bool = False
    """Lifted from a request or completed from a question, and not said outright."""
    vector: Vector | None = None

    def drawing_on(self, source: Said, statement: str) -> "Draft":
        """Reworded from other words, which become a source if another turn holds them."""
        elsewhere = source.span.message is not self.span.message
        context = (*self.context, source.span) if elsewhere else self.context
        return replace(self, statement=as_sentence(statement), context=context)


def draft_statements(
    turn: Turn, clauses: Sequence[Clause], verdicts: Sequence[Verdict], kept: Sequence[int]
) -> Iterator[Draft | Rejection]:
    """Draft the clauses at the indexes `kept`.

    One that cannot be read alone has its pronouns replaced, or else is joined to the draft just
    before it, or else is given its topic.
    """
    drafts: list[Draft] = []
    doubtful: list[Draft] = []
    # Each clause's words, with the pronouns resolved so far, for the clauses after it to draw on.
    words = [clause.text for clause in clauses]
    last_place = None
    for index in sorted(kept, key=lambda index: clauses[index].start):
        clause, verdict = clauses[index], verdicts[index]
        span = Span(turn.message, clause.start, clause.end)
        if not clause.english:
            drafts.append(Draft(" ".join(clause.text.split()), span, verdict))
            continue
        place = index if clause.host is None else clause.host
        before = _said_before(turn, clauses, words, place)
        draft = Draft(clause.text, span, verdict, implied=clause.host is not None)
        draft, loose, leans = _resolved(draft, before, turn)
        previous = drafts[-1] if last_place == place - 1 else None
        after_borrowed = place and not previous and verdicts[place - 1].is_borrowed
        if loose and after_borrowed and verdict.score < _SURELY_OWN:
            yield _refusal(draft, "it refers to something not asserted")
            continue
        if leans and previous and len(previous.statement + draft.statement) < _LONGEST_JOINED:
            draft = _joined(drafts.pop(), draft)
        elif loose and (lead := _lead_of(clauses, place)):
            draft = draft.drawing_on(before[0], f"{lead} {draft.statement}")
        elif leans and _lacks_topic(draft) and (whole := _with_topic(draft, before, turn)):
            draft = whole
        elif loose:
            doubtful.append(draft)
            continue
        drafts.append(draft)
        words[place], last_place = draft.statement, place
    # A turn's only news is kept even with a loose end, if there is enough in it to be of use.
    useful = [draft for draft in doubtful if _says_enough(draft)]
    last_resort = None if drafts else max(useful, key=lambda d: d.verdict.score, default=None)
    yield from (
        draft if draft is last_resort else _refusal(draft, _DEPENDENT) for draft in doubtful
    )
    yield from drafts


def placed(draft: Draft, turn: Turn) -> Draft:
    """A completed answer with the topic of the talk, if it needs one: "My budget is $20"."""
    return (is_elliptical(draft.statement) and _with_topic(draft, (), turn)) or draft


def _said_before(
    turn: Turn, clauses: Sequence[Clause], words: Sequence[str], place: int
) -> list[Said]:
    nearest_first = range(place - 1, max(-1, place - 1 - _LOOK_BACK), -1)
    return [
        Said(words[at], Span(turn.message, clauses[at].start, clauses[at].end), back * _STEP)
        for back, at in enumerate(nearest_first)
    ]


def _says_enough(draft: Draft) -> bool:
    return draft.verdict.small_talk or content_words(draft.statement) >= _ENOUGH_CONTENT


def _refusal(draft: Draft, reason: str) -> Rejection:
    return Rejection(draft.span, "extract", reason, draft.verdict.score)


def _resolved(draft: Draft, before: list[Said], turn: Turn) -> tuple[Draft, bool, bool]:
    """Tidy it and replace its pronouns. Also whether one is left, and whether it needs a topic."""
    opener = opener_of(draft.statement)
    draft = plain = replace(draft, statement=tidy(draft.statement[opener.end if opener else 0 :]))
    if opener and opener.topic:
        before = [Said(opener.topic, draft.span), *before]
    named = _with_person(draft, before, turn)
    draft = named or draft
    if pronoun := loose_pronoun(draft.statement):
        source = next(chain(before, turn.recent_words()), None)
        if source and (whole := name_thing(draft.statement, pronoun, source.words)):
            draft, pronoun = draft.drawing_on(source, whole), None
    loose = not named or bool(pronoun and not _explains_itself(draft))
    leans = loose or (draft == plain and _is_dependent(draft))
    if opener and opener.topic and named and (leans or (opener.needed and draft == plain)):
        return replace(draft, statement=with_topic(draft.statement, opener.topic)), False, False
    return draft, loose, leans


def _is_dependent(draft: Draft) -> bool:
    """A name or a date makes a statement likelier to stand, and so does length."""
    bar = _LEANS if draft.statement[1:].replace(" I", "").islower() else _LEANS_WITH_A_NAME
    doubted = draft.verdict.dependent > bar
    short = content_words(draft.statement) < _SELF_EXPLAINING
    return short and (doubted or is_elliptical(draft.statement))


def _lacks_topic(draft: Draft) -> bool:
    return draft.verdict.dependent > _LACKS_TOPIC or is_elliptical(draft.statement)


def _explains_itself(draft: Draft) -> bool:
    """As in "I bought a rug last month, and it has transformed the room"."""
    full = content_words(draft.statement) >= 2 * _ENOUGH_CONTENT
    return full and draft.verdict.dependent < _LEANS


def _with_person(draft: Draft, before: Sequence[Said], turn: Turn) -> Draft | None:
    statement = draft.statement
    if before and lacks_subject(statement) and (mentioned := people(before[0].words)):
        return draft.drawing_on(before[0], f"{mentioned[0]}: {statement[0].lower()}{statement[1:]}")
    if name_person(statement, "") is not None:
        return draft
    nearby = [said for said in before if not are_about_two_people(statement, said.span.text)]
    sources = [*nearby, *turn.recent_words()]
    # A capital letter alone may mark a game or a shop, so those who are surely people come first.
    for sure in (True, False):
        for source in sources:
            if named := name_person(statement, source.words, sure=sure):
                return draft.drawing_on(source, named)
    return None


def _lead_of(clauses: Sequence[Clause], place: int) -> str | None:
    """The few words that a pronoun follows in its own sentence: "no sesame, I react to it"."""
    if not place or clauses[place - 1].sentence != clauses[place].sentence:
        return None
    words = clauses[place - 1].text
    lead = tidy(words.rpartition(", ")[2] if is_passing(words) else words)
    plain = not (is_passing(lead) or loose_pronoun(lead)) and content_words(lead) > 0
    return lead if plain and len(lead) < _LONGEST_LEAD else None


def _joined(first: Draft, second: Draft) -> Draft:
    span = Span(first.span.message, first.span.start, second.span.end)
    statement = f"{first.statement} {second.statement}"
    return replace(first, statement=statement, span=span, context=first.context + second.context)


def _with_topic(draft: Draft, before: Sequence[Said], turn: Turn) -> Draft | None:
    pronoun = loose_pronoun(draft.statement)
    between = min(len(before), 2) * _STEP
    earlier = [replace(said, distance=said.distance + between) for said in turn.recent_words()]
    sources = [*before, *earlier]
    # A wrong topic is worse than none, but an answer is nearly always about what led to it.
    least = 0.0 if draft.implied else _SALIENT
    found = topic_for(draft.statement, pronoun[0].lower() if pronoun else "", sources, least)
    return draft.drawing_on(found[1], with_topic(draft.statement, found[0])) if found else None
