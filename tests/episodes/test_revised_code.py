"""Code that is revised over a conversation, in whole or in part."""

import pytest

from tests.helpers import assistant, files_holding, texts, user
from winnowed.artifacts.splicing import spliced

SCRIPT = """import sys

def read(path):
    with open(path) as zither:
        return zither.read().split()

def longest(words):
    return max(words, key=len)

print(longest(read(sys.argv[1])))"""
OLD = "def longest(words):\n    return max(words, key=len)"
NEW = 'def longest(words):\n    words = words or [""]\n    return max(words, key=len)'
SHOP = """class Shop:
    @property
    def price(self):
        return 1

    def stock(self):
        return 2"""
MATHS = "function a() {\n  return 1;\n}\n\nfunction b() {\n  return 2;\n}"


def fenced(code):
    return assistant(f"```python\n{code}\n```")


def test_a_reply_with_one_function_changes_the_file_and_is_forgotten_with_it(brain, store):
    talk = [user("Write a script that prints a file's longest word."), fenced(SCRIPT)]
    brain.extract([*talk, user("It fails on an empty file. Fix it."), fenced(NEW)], session_id="s")
    [script] = brain.artifacts()
    assert texts(brain.history(script.id)) == [SCRIPT, SCRIPT.replace(OLD, NEW)]
    brain.forget(brain.transcript("s")[1].key)
    assert files_holding(store, "zither") == []


@pytest.mark.parametrize("size", [1, 4])
def test_an_example_becomes_the_first_version_once_it_is_revised(brain, size):
    first = "def clamp(x, low, high):\n    x = max(x, low)\n    return min(x, high)"
    second = first.replace("low, high)", "low=0, high=1)")
    talk = [
        user("How do I clamp a number?"),
        fenced(first),
        user("Default to 0 and 1"),
        fenced(second),
    ]
    for stop in range(size, 5, size):
        assert brain.artifacts() == []
        brain.extract(talk[:stop], session_id="s")
    [clamp] = brain.artifacts()
    assert texts(brain.history(clamp.id)) == [first, second]


@pytest.mark.parametrize(
    ("whole", "part", "result"),
    [
        (
            SCRIPT,
            f"import re\n# ...\n{NEW}",
            SCRIPT.replace(OLD, NEW).replace("sys\n", "sys\nimport re\n"),
        ),
        (SHOP, "def price(self):\n    return 5", SHOP.replace("1", "5")),
        (MATHS, "function a() {\n  return 7;\n}", MATHS.replace("1", "7")),
        (SCRIPT, f"{NEW}\n\nprint(longest([]))", None),
        (SCRIPT, "def shortest(words):\n    return min(words)", None),
        (SCRIPT, OLD, None),
        (OLD, NEW, None),
        (SHOP, "class Shop:\n    pass", None),
    ],
)
def test_only_a_part_is_spliced(whole, part, result):
    assert spliced(whole, part) == result
