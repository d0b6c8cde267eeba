"""Nearness in meaning: of whole texts, and of each query word to the nearest word of a text."""

import numpy as np

from winnowed.nlp.runtime.encoder import unit
from winnowed.recall.pool import Features, Matches, Pool
from winnowed.recall.retrievers.keyword import KeywordRetriever
from winnowed.recall.search import Search
from winnowed.store import neighbours
from winnowed.store.index.arrays import Leaderboard, Mask, Rows, Scores, top
from winnowed.store.index.layout import Flag
from winnowed.store.index.vectors import Vectors

_MOST_WORDS = 12
_FROM_DATABASE = 50
# The spread of cosines is assumed to be this share of their range, until the scope shows its own.
_USUAL_SPREAD = 0.1
# What a word scores against itself in another sentence, and against a text that lacks it.
_SAME_WORD, _ABSENT_WORD = 0.6, 0.15
_LEAST_SPREAD = 0.02
_OF_TALK = ("words in context", "words of the question before", "words of session")
"""People answer one another and keep to a subject, so in their talk these weigh differently."""


class SemanticRetriever:
    def __init__(self, search: Search, keyword: KeywordRetriever) -> None:
        self._search, self._keyword = search, keyword
        self._read_words()
        self.query = search.encoding.pool()
        self._nearest: tuple[Rows, Scores] = np.zeros(0, np.intp), np.zeros(0)
        self._vectors = search.index.vectors or Vectors(len(search.index), len(self.query))
        sample = self._vectors.of(self._vectors.sample(search.seen))
        self.centre = sample.sum(axis=0) / max(len(sample), 1)
        """The mean of the scope's vectors."""
        self._mean = self.centre @ self.query
        share = search.established
        variance = np.square(sample @ self.query - self._mean).sum(axis=0) / max(len(sample), 1)
        assumed = _USUAL_SPREAD * (1 - search.unrelated)
        self._spread = np.sqrt(share * variance + (1 - share) * assumed**2)

    def scan(self, allowed: Mask) -> tuple[Rows, Scores]:
        """Rows that may be near, with their cosines in deviations above the scope's mean."""
        rows, cosines = self._from_database(allowed) or self._vectors.nearest(self.query, allowed)
        self._nearest = rows, (cosines - self._mean) / self._spread
        return self._nearest

    def nominate(self, rough: Leaderboard, count: int) -> Rows:
        rows, nearness = self._nearest
        return rows[top(nearness, count)]

    def match(self, pool: Pool, own_terms: Scores) -> Matches:
        vectors = self._vectors.of(pool.rows)
        embedded = self._vectors.has(pool.rows)
        nearness = (vectors @ self.query - self._mean) / self._spread * embedded
        topics = self._topics(vectors)
        words = self._vectors.word_matches(pool.rows, self._word_vectors).T
        # A text without word sketches is judged as one word, unless its message speaks for it.
        embedded[pool.keys] = False
        guess = np.where(own_terms[:, self._numbers] > 0, _SAME_WORD, _ABSENT_WORD)
        words = np.where(np.isnan(words), np.maximum(guess, topics * embedded[:, None]), words)
        terms = pool.with_keys(own_terms)
        return Matches(
            own_terms=own_terms,
            terms=terms,
            vectors=vectors,
            own_nearness=nearness,
            nearness=pool.with_keys(nearness),
            held=terms[:, self._numbers] > 0,
            words=pool.with_keys(words),
            topics=pool.with_keys(topics),
        )

    def features(self, pool: Pool, matches: Matches) -> Features:
        established, weights, near = self._search.established, self._weights, matches.nearness
        embedded = self._vectors.has(pool.rows)
        words = matches.words - _ABSENT_WORD
        # A word that everything in the pool matches tells less than one that few do.
        average = embedded / max(int(np.count_nonzero(embedded)), 1)
        unusual = words - average @ words
        spread = np.sqrt(average @ np.square(unusual))
        unusual /= established * spread + (1 - established) * _ABSENT_WORD + _LEAST_SPREAD
        asked = words @ weights * pool.flagged(Flag.ENDS_IN_QUESTION)
        found = {
            "cosine": near[pool.own],
            "cosine above two deviations": np.maximum(near[pool.own] - 2, 0) * established,
            "cosine two before": near[pool.before2],
            "cosine before": near[pool.before],
            "cosine after": near[pool.after],
            "words in context": pool.in_context(unusual) @ weights,
            "cosine of session": pool.best_of_session(near),
            "nearness to the words it lacks": (matches.topics * ~matches.held)[pool.own] @ weights,
            "words of the question before": asked[pool.before],
            "words of session": pool.best_of_session(words) @ weights,
            "no vector": ~embedded[pool.own],
        }
        among_people = self._search.among_people
        return found | {f"{name}, among people": found[name] * among_people for name in _OF_TALK}

    def _topics(self, vectors: Scores) -> Scores:
        """Cosines of texts with the query's words, apart from what all text has in common."""
        centre = unit(self._search.encoding.centre)
        words = self._word_vectors - (self._word_vectors @ centre)[:, None] * centre
        words /= np.sqrt(np.einsum("ij,ij->i", words, words))[:, None] + 1e-9
        lengths = np.sqrt(np.maximum(1 - np.square(vectors @ centre), 1e-6))
        cosines: Scores = vectors @ words.T / lengths[:, None]
        return cosines

    def _from_database(self, allowed: Mask) -> tuple[Rows, Scores] | None:
        """Postgres's graph index, for a large scope. It would run short of rows under a filter."""
        search, index = self._search, self._search.index
        live = len(index.row_of)
        if live <= neighbours.LARGE_SCOPE or np.count_nonzero(allowed) < 0.9 * live:
            return None
        limit = min(max(_FROM_DATABASE, 2 * search.request.depth), 1_000)
        found = neighbours.nearest(search.database, search.tx, self.query, limit)
        if found is None:
            return None
        rows = np.array([index.row_of.get(id, 0) for id, _ in found], np.intp)
        rows = rows[allowed[rows]]
        return rows, self._vectors.cosines(rows, self.query)

    def _read_words(self) -> None:
        keyword = self._keyword
        number_of = {term: number for number, term in enumerate(keyword.terms)}
        words = {
            number_of[word.terms[0]]: word
            for word in self._search.plan.words
            if word.terms and word.terms[0] in number_of
        }
        # Of a long query, the words that something holds come first, and then the rarest.
        order = np.lexsort((-keyword.rarity, keyword.holding == 0)).tolist()
        self._numbers = [number for number in order if number in words][:_MOST_WORDS]
        """For each word that is matched, the place of its term among the keyword retriever's."""
        self.words = [words[number] for number in self._numbers]
        spans = [(word.start, word.end) for word in self.words]
        self._word_vectors = self._search.encoding.words(spans)
        weights = np.sqrt(keyword.rarity[self._numbers]).astype(np.float32)
        self._weights = weights / max(float(weights.sum()), 1e-9)
