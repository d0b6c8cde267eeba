"""Lives with a language model, whose replies were recorded and are played back by a local server.

python -m benchmarks.replay lives.jsonl FOLDER [--reads unsure] [-v]

A prompt holds what earlier replies stored, so they are recorded in rounds. Each run writes the next
unanswered prompt of each life to FOLDER/asked.jsonl. Have a model that has not seen the labels
answer them by FOLDER/instructions.txt, add `{"id": …, "memories": […]}` lines to a file in FOLDER
named `replies*.jsonl`, and run again. Once all are answered, it prints the figures.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from benchmarks.truth import live, report
from tests.llm.provider import fake_provider
from winnowed import Brain, LLMError
from winnowed.domain.ids import digest
from winnowed.text.tokens import count_tokens


def record(lives: list[dict], folder: Path, settings: dict, asked: list[dict]) -> None:
    """Take each life as far as the replies go. The store is kept, so a round repeats no work."""
    with Brain(folder / f"store-{settings['llm_reads']}", **settings) as root:
        for life in lives:
            brain, waiting = root.scoped(user_id=life["id"]), len(asked)
            try:
                for number, session in enumerate(life["sessions"]):
                    brain.extract(
                        session["messages"], session_id=f"life-{number}", at=session["at"]
                    )
            except LLMError:
                if len(asked) == waiting:
                    raise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lives", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reads", choices=("all", "unsure"), default="all")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each miss")
    options = parser.parse_args()
    files = sorted(options.folder.glob("replies*.jsonl"))
    lines = (line for path in files for line in path.read_text("utf-8").splitlines() if line)
    recorded = {reply.pop("id"): reply for reply in map(json.loads, lines)}
    asked, marks, tokens, turns = [], defaultdict(list), [0, 0], 0

    with fake_provider() as provider:

        def answer(prompt: dict) -> dict | None:
            id, request = digest(json.dumps(prompt))[:8], provider.requests[-1]
            instructions = request["messages"][0]["content"]
            (options.folder / "instructions.txt").write_text(instructions, "utf-8")
            if id not in recorded:
                asked.append({"id": id, **prompt})
                return None
            sent = (
                instructions,
                json.dumps(request["response_format"]),
                request["messages"][1]["content"],
            )
            tokens[0] += sum(map(count_tokens, sent))
            tokens[1] += count_tokens(json.dumps(recorded[id], ensure_ascii=False))
            return recorded[id]

        provider.replies = [{"json": answer}]
        settings = {"llm": "openai:recorded", "llm_url": provider.url, "llm_retries": 0}
        settings |= {"llm_reads": options.reads, "background": False}
        lives = [json.loads(line) for line in options.lives.read_text("utf-8").splitlines()]
        record(lives, options.folder, settings, asked)
        tokens[:] = 0, 0
        for life in () if asked else lives:
            turns += sum(len(each["messages"]) for each in life["sessions"])
            for mark, entry in live(life, None, **settings):
                marks[mark.figure].append(mark.right)
                if options.verbose and not mark.right:
                    print(
                        life["id"], mark.figure, entry, [getattr(e, "text", e) for e in mark.seen]
                    )
    text = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in asked)
    (options.folder / "asked.jsonl").write_text(text, "utf-8")
    if asked:
        print(f"{len(asked)} prompts wait in {options.folder / 'asked.jsonl'}.")
        return
    report(marks)
    sent, received = (100 * each // turns for each in tokens)
    print(f"For each 100 turns: at most {sent} tokens in, and {received} out")


if __name__ == "__main__":
    main()
