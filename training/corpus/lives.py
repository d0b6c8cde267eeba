"""Our own lives, as the models learn from them."""

from collections.abc import Sequence
from dataclasses import replace

from training.corpus.markup import LIVES, read_lives
from training.corpus.records import Life, Link, Stretch, Turn

_PREPOSITIONS = ("at ", "for ", "in ", "with ", "on ", "as ", "from ", "to ", "by ")


def lives(*, held: bool = False, foreign: bool = False) -> list[Life]:
    """Those to train on, or those of the outlines that are kept apart; in English, or not."""
    paths = [path for path in sorted(LIVES.glob("*.txt")) if path.stem.startswith("held") == held]
    paths = [path for path in paths if ("tongue" in path.stem) == foreign]
    return [_with_whole_clauses(life) for path in paths for life in read_lives(path)]


def _with_whole_clauses(life: Life) -> Life:
    """Join "I'm on reception" and "at Glow Lounge", since the second cannot stand alone.

    A later link to either becomes a link to that part of the whole.
    """
    parts: dict[int | None, tuple[int | None, str]] = {}

    def relinked(link: Link) -> Link:
        if link.target not in parts:
            return link
        whole, words = parts[link.target]
        relation = "related" if link.relation == "refines" else link.relation
        return Link(relation, whole, link.part or words)

    def joined(turn: Turn) -> Turn:
        stretches: list[Stretch] = []
        for each in turn.stretches:
            each = replace(each, links=tuple(map(relinked, each.links)))
            last, words = stretches[-1] if stretches else None, turn.text[each.start : each.end]
            continues = last and last.id and each.id and turn.text[last.end : each.start] == " "
            if continues and words.startswith(_PREPOSITIONS) and last.flags == each.flags:
                parts.setdefault(last.id, (last.id, turn.text[last.start : last.end]))
                parts[each.id] = last.id, words
                marks = tuple(mark for mark in each.marks if mark.end > mark.start)
                links = last.links + each.links
                stretches[-1] = replace(last, end=each.end, links=links, marks=last.marks + marks)
            else:
                stretches.append(each)
        return replace(turn, stretches=tuple(stretches))

    for session in life.sessions:
        session.turns[:] = map(joined, session.turns)
    life.questions[:] = [
        replace(asked, answers=tuple(parts.get(each, (each,))[0] for each in asked.answers))
        for asked in life.questions
    ]
    return life


def favouring(all_lives: list[Life], outlines: Sequence[str]) -> list[Life]:
    """With those of the outlines four times, so that a short run learns what is new."""
    return all_lives + 3 * [life for life in all_lives if life.name.startswith(tuple(outlines))]
