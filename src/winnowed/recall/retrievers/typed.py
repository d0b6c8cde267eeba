"""The kind of statement: whether it is the sort of thing that answers this sort of question."""

import numpy as np

from winnowed.domain.lessons import AGENT
from winnowed.nlp.questions import topic_asked_about
from winnowed.recall.pool import Features, Matches, Pool
from winnowed.recall.search import Search
from winnowed.store.index.arrays import Leaderboard, Mask, Rows, Scores, top
from winnowed.store.index.layout import KINDS, MEMORY, NO_TYPE, STATUSES, TYPES, Flag

_ON_TOPIC, _ONE_MATTER = 0.45, 0.6
_BY_TOPIC = 5
_LOOKING_BACK = ("past", "when", "many")


class TypedRetriever:
    def __init__(self, search: Search) -> None:
        self._search = search
        plan = search.plan
        types = plan.types | {"preference"} if "advice" in plan.asks else plan.types
        self._asked = np.zeros(NO_TYPE + 1, np.bool_)
        self._asked[[TYPES.index(name) for name in types]] = True
        self.topic = topic_asked_about(search.encoding) if search.readable else None

    def on_topic(self, rows: Rows) -> Scores:
        """For each row that is a memory, how near its topic is to the question's."""
        index, nearness = self._search.index, np.zeros(len(rows), np.float32)
        if self.topic is not None:
            memories = (index["kind"][rows] == MEMORY) & self._search.seen[rows]
            nearness[memories] = (index.topics.of(rows[memories]) @ self.topic).clip(0)
        return nearness

    def nominate(self, rough: Leaderboard, count: int) -> Rows:
        found = self._of_the_type(rough, count)
        if self.topic is None:
            return found
        rows, cosines = self._search.index.topics.near(self.topic, self._search.reachable)
        return np.concatenate([found, rows[top(cosines, _BY_TOPIC, _ON_TOPIC)]])

    def _of_the_type(self, rough: Leaderboard, count: int) -> Rows:
        index = self._search.index
        if "assistant" in self._search.plan.asks:
            fitting = index["flags"] & Flag.MACHINE.value > 0
        elif self._asked.any():
            types = np.flatnonzero(self._asked).tolist()
            fitting = np.logical_or.reduce([index["type"] == each for each in types])
        else:
            return np.zeros(0, np.intp)
        return rough.top(count // 2, 0, fitting)

    def features(self, pool: Pool, matches: Matches) -> Features:
        asks, own = self._search.plan.asks, pool.own
        kinds = pool.column("kind")
        machine = pool.flagged(Flag.MACHINE)[own]
        memory = kinds == MEMORY
        remembered = pool.with_keys(memory)[own]
        about_speaker = pool.with_keys(memory & ~pool.flagged(Flag.ABOUT_OTHER))[own]
        # Where little is stored, a statement in the past tense is seldom about the present too.
        established = self._search.established
        past = pool.flagged(Flag.PAST)
        over = np.where(remembered, ~pool.with_keys(memory & ~past)[own], past[own])
        late = np.log1p(np.minimum(pool.column("position")[pool.turn], 30)) * established
        own_topics = self.on_topic(pool.rows)
        on_topic = pool.with_keys(own_topics)[own]
        clearly = np.maximum(on_topic - _ON_TOPIC, 0)
        overtaken = pool.with_keys(self._overtaken(pool, own_topics))[own] * asks.isdisjoint(
            _LOOKING_BACK
        )
        among_people = self._search.among_people
        return {
            "the type asked for": pool.with_keys(self._asked[pool.column("type")])[own],
            "remembered": remembered,
            "about another, when asked about the user": (remembered & ~about_speaker)
            * self._search.plan.of_self,
            "said by another, when asked about the user": self._said_by_another(pool) & ~machine,
            "by a machine": machine,
            "by a machine, when asked what it said": machine * ("assistant" in asks),
            "first person": pool.flagged(Flag.FIRST_PERSON)[own],
            "tells of the past": past[own],
            "hedged": pool.flagged(Flag.HEDGED)[own] & ~remembered,
            "a question": pool.flagged(Flag.ENDS_IN_QUESTION)[own],
            "a number, when asked for one": pool.flagged(Flag.NUMBER)[own] * ("amount" in asks),
            "a name, when asked for one": pool.flagged(Flag.NAMES)[own] * ("name" in asks),
            "over, when asked what holds": over * ("state" in asks) * (1 - established),
            "over, when asked about now": over * remembered * ("present" in asks),
            "length": np.log1p(np.minimum(pool.column("length")[pool.turn], 100)),
            "opens its session": (pool.before == 0) * established,
            "opens it, when asked for many": (pool.before2 == 0) * ("many" in asks) * established,
            "late in its session": late,
            "late in it, among people": late * among_people,
            "a summary": kinds[own] == KINDS.index("episode"),
            "on the topic": on_topic,
            "clearly on the topic": clearly,
            "clearly on it, in a large scope": clearly * established,
            "overtaken": overtaken,
            "remembered, among people": remembered * among_people,
            "on the topic, among people": on_topic * among_people,
            "overtaken, among people": overtaken * among_people,
            "a question, among people": pool.flagged(Flag.ENDS_IN_QUESTION)[own] * among_people,
        }

    def _said_by_another(self, pool: Pool) -> Mask:
        """Another person's "I" is not the user's, where the user has memories of their own."""
        search, of_owner = self._search, pool.is_memory & pool.flagged(Flag.OWNER)
        if not search.plan.of_self or search.speakers.any() or not of_owner.any():
            return np.zeros(len(pool), np.bool_)
        of_agent = pool.column("speaker") == search.index.speakers.code_of.get(AGENT, -1)
        others: Mask = pool.with_keys(pool.is_memory) & ~pool.with_keys(of_owner | of_agent)
        return others[pool.own]

    def _overtaken(self, pool: Pool, on_topic: Scores) -> Scores:
        """For each place, how nearly a later memory on the asked topic tells of the same matter."""
        index, overtaken = self._search.index, np.zeros(len(pool.rows), np.float32)
        is_active = pool.column("status") == STATUSES.index("active")
        places = np.flatnonzero(is_active & (on_topic > _ON_TOPIC))
        if len(places) > 1:
            rows = pool.rows[places]
            topics, said, speaker = index.topics.of(rows), index["at"][rows], index["speaker"][rows]
            later = (said > said[:, None]) & (speaker == speaker[:, None])
            later &= index["flags"][rows] & (Flag.ABOUT_OTHER | Flag.HEDGED | Flag.PAST) == 0
            overtaken[places] = ((topics @ topics.T - _ONE_MATTER).clip(0) * later).max(axis=1)
        return overtaken
