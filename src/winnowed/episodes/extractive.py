"""An account of a session in its speakers' own sentences. No model is needed."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from winnowed.domain.episodes import Account
from winnowed.episodes.material import Material
from winnowed.episodes.remarks import LINE_CHARS, SessionSentence, distinct, overlap, remarks_in
from winnowed.text.clipping import capitalised, clip
from winnowed.text.patterns import LazyPattern
from winnowed.text.terms import terms

MAX_DISCUSSED, MAX_DECIDED, MAX_OPEN = 6, 10, 8
MAX_OUTCOMES = 3
TITLE_CHARS = 70
_LOOK_AHEAD = 400

_OPENER = LazyPattern(
    r"""^(?:(?:(?:can|could|would|will)\ you|please|help\ (?:me|us)(?:\ with|\ to)?|let's(?!\ go)
    |(?:i|we)(?:\ need|\ want|\ have|'d\ like|\ would\ like)\ (?:you\ )?to|i\ need\ help(?:\ with)?
    |(?:i'm|i\ am|we're|we\ are)(?:\ trying\ to|(?=\ \w+ing\b))|i\ was\ wondering(?:\ if)?
    |(?:talk|think)\ about|tell\ me\ about|discuss|today)\ )+"""
)
_ASIDE = LazyPattern(r"(?<=.{20})(?:[,;:]\ |\ [—–-]\ |\ (?:because|but|so\ that)\ ).*|[.!]+$")


def summarise(material: Material) -> Account:
    remarks = remarks_in(material)
    decided = _decided(remarks, material)
    pending = _open(remarks, decided)
    ranked = _discussed(remarks, [*decided, *pending], material)
    discussed = [remark for remark in remarks if remark in ranked]
    # Someone who turns to an assistant opens with the subject. Friends take a while to reach it.
    leading = discussed if all(remark.message.owner for remark in ranked) else ranked
    lead = next(iter([*leading, *decided, *pending]), None)
    if lead is None:
        return _from_memories(material)
    reports = [remark for remark in reversed(remarks) if remark.is_outcome]
    outcomes = distinct(reports, MAX_OUTCOMES, [*discussed, *decided, *pending])[::-1]
    lines = (*discussed, *decided, *pending, *outcomes)
    quoted = sorted(lines, key=lambda each: each.message.position)
    return Account(
        title=_title(lead, material),
        summary=_summary(leading, outcomes, decided, pending, material),
        discussed=tuple(remark.line for remark in discussed or [lead]),
        decided=tuple(remark.line for remark in decided),
        open=tuple(remark.line for remark in pending),
        quoted_ids=tuple(dict.fromkeys(remark.message.id for remark in quoted)),
    )


def _decided(remarks: Sequence[SessionSentence], material: Material) -> list[SessionSentence]:
    """Decisions that people stated, and proposals that they accepted. A later one wins."""
    # The gate knows decisions in more wordings than the patterns here do.
    kept: dict[str, list[frozenset[str]]] = {}
    texts = {message.key: message.text for message in material.messages}
    for source in (s for m in material.memories if m.category == "decision" for s in m.sources):
        said = texts.get(source.message_key, "")[source.start : source.end]
        kept.setdefault(source.message_key, []).append(frozenset(terms(said)))
    found: list[SessionSentence] = []
    proposal: SessionSentence | None = None
    for remark in remarks:
        spans = kept.get(remark.message.key, ()) if remark.part in ("statement", "done") else ()
        is_kept = any(overlap(remark.terms, span) >= 0.8 for span in spans)
        if remark.part == "proposal":
            # "Shall I go with that?" points back at the proposal, and does not replace it.
            if not (proposal and remark.asks and proposal.message is remark.message):
                proposal = remark
        elif remark.by_person and (remark.part == "decision" or is_kept):
            found.append(remark)
        elif remark.by_person and remark.part == "assent" and proposal:
            if 0 < remark.message.position - proposal.message.position <= 2:
                found.append(proposal)
            proposal = None
    return distinct(found[::-1], MAX_DECIDED)[::-1]


def _open(
    remarks: Sequence[SessionSentence], decided: Sequence[SessionSentence]
) -> list[SessionSentence]:
    """What was put off and not settled later, and a question that the session ended on."""
    last = max((remark.message.position for remark in remarks), default=0)
    found = []
    for place, remark in enumerate(remarks):
        is_last = remark.message.position == last
        if remark.part == "pending" and (remark.by_person or is_last):
            later = remarks[place + 1 : place + _LOOK_AHEAD]
            closing = (r for r in later if r.part == "done" or r in decided)
            if not any(_settles(other, remark) for other in closing):
                found.append(remark)
        elif is_last and remark.by_person and remark.asks:
            found.append(remark)
    return distinct(found[::-1], MAX_OPEN)[::-1]


def _settles(later: SessionSentence, pending: SessionSentence) -> bool:
    shared = len(later.terms & pending.terms)
    is_later = later.message.position > pending.message.position
    return is_later and (shared > 1 or overlap(later.terms, pending.terms) >= 0.5)


def _discussed(
    remarks: Sequence[SessionSentence], taken: Sequence[SessionSentence], material: Material
) -> list[SessionSentence]:
    """The sentences that cover most of what the session kept returning to, the best first.

    A term's weight falls once it is covered, as in SumBasic (Nenkova and Vanderwende 2005).
    """
    spread = Counter(t for _, t in {(r.message.key, t) for r in remarks for t in r.terms})
    weight = {term: math.log(1 + count) for term, count in spread.items()}
    usable = [r for r in remarks if r.part != "assent" and len(r.terms) > 1 and r not in taken]
    pool = [remark for remark in usable if remark.by_person] or ([] if taken else usable)
    opener = pool[0] if pool and pool[0].message.owner else None
    cited = {source.message_key for memory in material.memories for source in memory.sources}

    def worth(remark: SessionSentence) -> float:
        boost = 1.5 if remark is opener else 1.25 if remark.message.key in cited else 1
        return boost * sum(weight[t] for t in remark.terms) / math.sqrt(len(remark.terms) + 4)

    chosen: list[SessionSentence] = []
    while pool and len(chosen) < MAX_DISCUSSED:
        chosen.append(best := max(pool, key=worth))
        pool = [remark for remark in pool if overlap(remark.terms, best.terms) < 0.7]
        weight |= {term: weight[term] / 3 for term in best.terms}
    return chosen


def _title(lead: SessionSentence, material: Material) -> str:
    for work in material.works[:1]:
        if overlap(frozenset(terms(work.title)), lead.terms) >= 0.5:
            return clip(work.title, TITLE_CHARS)
    topic = _OPENER.compiled.sub("", lead.text)
    title = _ASIDE.compiled.sub("", topic) or lead.text
    is_question = topic == lead.text and topic.endswith("?")
    return capitalised(clip(title.rstrip("?") + "?" * is_question, TITLE_CHARS))


def _summary(
    discussed: Sequence[SessionSentence],
    outcomes: Sequence[SessionSentence],
    decided: Sequence[SessionSentence],
    pending: Sequence[SessionSentence],
    material: Material,
) -> str:
    room = 1 if decided and pending else 2 if decided or pending or material.works else 3
    lines = list(_reported([*discussed[:room], *outcomes]))
    lines += [f"Decided: “{remark.line}”" for remark in decided[-2:]]
    for verb, created in (("Produced", True), ("Revised", False)):
        if titles := [work.title for work in material.works if work.created is created]:
            lines.append(f"{verb}: {'; '.join(titles[:3])}")
    lines += [f"Left open: “{remark.line}”" for remark in pending[-1:]]
    return " ".join(map(_as_sentence, lines))


def _reported(remarks: Sequence[SessionSentence]) -> Iterator[str]:
    """A sentence for each run of one speaker: Ana said “…” and asked “…”"""
    for speaker, run in groupby(remarks, lambda remark: remark.speaker):
        clauses = []
        for asks, alike in groupby(run, lambda remark: remark.asks):
            quoted = " ".join(_as_sentence(clip(remark.text, LINE_CHARS)) for remark in alike)
            clauses.append(f"{'asked' if asks else 'said'} “{quoted}”")
        yield f"{speaker} {' and '.join(clauses)}"


def _from_memories(material: Material) -> Account:
    """For a session whose messages are not kept, or hold nothing but small talk."""
    found = material.memories
    decided = [memory for memory in found if memory.category == "decision"][-MAX_DECIDED:]
    others = [memory for memory in found if memory.category != "decision"][:MAX_DISCUSSED]
    lines = [memory.text for memory in (*others[:2], *decided[-2:])]
    lines += [f"Produced: {work.title}" for work in material.works[:3]]
    if not lines:
        return Account(title="A short exchange", summary="Nothing of substance was said.")
    return Account(
        title=clip(lines[0].rstrip("."), TITLE_CHARS),
        summary=" ".join(map(_as_sentence, lines)),
        discussed=tuple(memory.text for memory in others),
        decided=tuple(memory.text for memory in decided),
        quoted_ids=tuple(dict.fromkeys(i for m in (*others, *decided) for i in m.message_ids)),
    )


def _as_sentence(line: str) -> str:
    return line if line[-1] in ".!?…。！？”" else line.rstrip(":,;") + "."
