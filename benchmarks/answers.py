"""Answer accuracy on LongMemEval, with any OpenAI-compatible model as reader and judge.

python -m benchmarks.answers longmemeval_s.json --reader openai:MODEL [--url URL]

Memories are extracted locally. The judge's prompt is ours, not the paper's, so say so when you
quote the figure.
"""

import argparse
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path

from pydantic import BaseModel

from benchmarks.datasets import read_histories
from winnowed import Brain
from winnowed.nlp.runtime.llm import consult

JUDGING = """Decide whether `response` answers `question` correctly, given `reference`. It is
correct if it holds the reference's answer, in any words; a count of days may be off by one. If the
reference describes preferences, the response must use them. If `answerable` is false, it is correct
only if it says that it does not know."""


class Judgement(BaseModel):
    correct: bool


def judged_answers(history, reader, url, judge):
    with tempfile.TemporaryDirectory() as folder:
        with Brain(folder, llm=None) as brain:
            for session in history.sessions:
                brain.extract(session.messages, session_id=session.id, at=session.at)
        with Brain(folder, llm=reader, llm_url=url) as brain:
            for question in history.questions:
                data = {
                    "question": question.text,
                    "reference": question.answer,
                    "answerable": question.answerable,
                    "response": brain.ask(question.text, now=question.now).text,
                }
                judgement, _ = consult(brain.settings, JUDGING, data, Judgement, model=judge)
                yield question.category if question.answerable else "abstention", judgement.correct


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--reader", required=True, help="openai:MODEL or anthropic:MODEL")
    parser.add_argument("--judge", help="default: the reader")
    parser.add_argument("--url", help="the base URL of an OpenAI-compatible server")
    parser.add_argument("--every", type=int, default=1, help="use every Nth history")
    parser.add_argument("--most", type=int, help="stop after this many histories")
    args = parser.parse_args()
    results = defaultdict(list)
    for history in islice(read_histories(args.file, every=args.every), args.most):
        for category, correct in judged_answers(history, args.reader, args.url, args.judge):
            results[category].append(correct)
            results["all"].append(correct)
    print("| Category | Questions | Correct |\n| --- | --- | --- |")
    for category, marks in sorted(results.items()):
        print(f"| {category} | {len(marks)} | {sum(marks) / len(marks):.3f} |")


if __name__ == "__main__":
    main()
