"""What is learned from an agent's work, and whether it is given when it is needed, and only then.

python -m benchmarks.lessons benchmarks/data/coding-work.txt
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from winnowed import Brain
from winnowed.integrations.hooks.context import AgentView, for_prompt

START = datetime(2026, 3, 1, 9, tzinfo=UTC)


def messages_of(session: str) -> Iterator[dict]:
    """In Anthropic's form."""
    for number, (mark, rest) in enumerate(re.findall(r"^([UAER$!]) (.*)", session, re.MULTILINE)):
        given, _, output = rest.replace("\\n", "\n").partition(" =>")
        if mark in "UA":
            yield {"role": "user" if mark == "U" else "assistant", "content": given}
            continue
        name, key = {"E": ("Edit", "file_path"), "R": ("Read", "file_path")}.get(
            mark, ("Bash", "command")
        )
        call = {"type": "tool_use", "id": f"t{number}", "name": name, "input": {key: given}}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "is_error": mark == "!"}
        yield {"role": "assistant", "content": [call]}
        yield {"role": "user", "content": [result | {"content": output.strip()}]}


def results(brain: Brain, project: str) -> Iterator[tuple[str, bool, str]]:
    prompts = re.findall(r"^\? (.*?)(?: \| (.*))?$", project, re.MULTILINE)
    kept = [memory.text for memory in brain.memories()]
    for text in kept:
        yield "wanted", any(has and re.search(has, text) for _, has in prompts), text
    for prompt, has in prompts:
        blocks = {
            "context": brain.context(prompt, budget=600, profile=False).text,
            "hook": for_prompt(brain, AgentView("new"), prompt),
        }
        if has:
            yield "learned", any(re.search(has, text) for text in kept), has
        for way, block in blocks.items():
            right = bool(re.search(has, block)) if has else not block
            yield f"{way} {'told' if has else 'silent'}", right, f"{prompt}: {block[125:420]!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="print each miss")
    given = parser.parse_args()
    passed = defaultdict(list)
    for project in given.data.read_text(encoding="utf-8").split("\n=== ")[1:]:
        with TemporaryDirectory() as folder, Brain(folder) as brain:
            for day, session in enumerate(project.split("\n@\n")[1:]):
                at = START + timedelta(3 * day)
                brain.extract(list(messages_of(session)), session_id=f"s{day}", at=at)
            for figure, right, detail in results(brain, project):
                passed[figure].append(right)
                if given.verbose and not right:
                    print(figure, detail)
    print(", ".join(f"{name} {sum(each)}/{len(each)}" for name, each in passed.items()))


if __name__ == "__main__":
    main()
