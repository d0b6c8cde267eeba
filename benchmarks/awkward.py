"""Pathological and random input for the parsers."""

import io
import json
import re
from collections.abc import Callable
from itertools import count
from random import Random
from typing import Any

_REPEATED = (
    *("a", "A", "1", " ", "\n", "\t", ".", ",", "-", "=", "*", "_", "#", "/", "\\", "@", ":", "|"),
    *("(", "[", "{", "<", ">", '"', "'", "`", "“", "好", "ก", "😀", "e\u0301", "\u200b", "?!"),
    *("word ", "I ", "my ", "and ", "not ", "Ana ", "Ana's ", "the ", "I am ", "no, ", "Dr. "),
    *("1 ", "12 ", "1234 ", "1.", "1-", "1/", "1,", "one ", "+1 ", "(12) ", "a1", "a.", "a@"),
    *("May ", "May 3 ", "2024-01-02 ", "last ", "Friday ", "the day after ", "for ", "3 days "),
    *("password ", "password is ", "pin ", "key=", "token: ", "GB82 ", "://a:", "sk-", "a at "),
    *("-----BEGIN PRIVATE KEY-----", "```\n", "```py\nx\n", "# a\n", "- a\n", "> ", "1. a\n"),
    *("<a>", "<!--", "</", "<system-reminder>", "<winnowed-memory>", "[a](", "**a", "Ana: a\n"),
    *("I like tea. ", "I like tea, ", "I like tea and ", "my sister's ", "Forget that. "),
)
_NUMBERED = (
    "I own {n} hats. ",
    "I like {word}. ",
    "I live in {Word}.\n",
    "My friend {Word} works at {Word}soft.\n",
    "I like {word} and ",
    "{Word}, ",
    "I met {Word} on 3 May. ",
    "I like {word}. Forget that I like {word}.\n",
    "My password is {word}-{n}!\n",
    "Mail {word}@example.com\n",
    "```python\ndef f():\n    return {n}\n```\n",
    "## {Word}\n{word}\n",
)
_WORDS = [*(unit.strip() or unit for unit in _REPEATED), "\0", "\ud800", "İ", "ß", "9" * 30, "²"]
_WORDS += ["0", "31", "9999", "since", "until", "ago", "of", "in", "is", "was", "to", "if", "she"]
_ODD_VALUES = (None, True, -1, 1e300, 10**30, "", " ", "x", "\0", "\ud800", [], {}, [[]], [None])


def _word(number: int) -> str:
    syllables = ("ba", "do", "fi", "gu", "ke", "lo", "mi", "nu", "ra", "zo")
    return "".join(syllables[int(digit)] for digit in f"{number:03}")


def _filled(template: str) -> Callable[[int], str]:
    def of_size(size: int) -> str:
        pieces, length = [], 0
        for n in count():
            pieces.append(template.format(n=n, word=_word(n), Word=_word(n).title()))
            length += len(pieces[-1])
            if length >= size:
                break
        return "".join(pieces)[:size]

    return of_size


def _repeated(unit: str) -> Callable[[int], str]:
    return lambda size: (f"I like {unit * (size // len(unit))}")[: size - 2] + " x"


SHAPES: dict[str, Callable[[int], str]] = {
    **{unit: _repeated(unit) for unit in _REPEATED},
    **{template: _filled(template) for template in _NUMBERED},
}
"""For each shape, a function from a number of characters to a text."""


def random_text(random: Random) -> str:
    words = random.choices(_WORDS, k=random.choice((1, 3, 8, 30)))
    return "".join(word + random.choice(("", " ", " ", " ")) for word in words)


def damaged(random: Random, sample: str) -> bytes:
    """A sample file with a few of its values, or else of its bytes, changed."""
    if random.random() < 0.7 and sample.startswith(("{", "[{", "[\n")):
        is_lines = sample.endswith("}\n")
        records = [json.loads(part) for part in (sample.splitlines() if is_lines else [sample])]
        return "\n".join(json.dumps(_changed(random, record)) for record in records).encode()
    content = sample.encode()
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(content) + 1)
        inserted = random.choice((random_text(random).encode(errors="replace"), b"", b"\xff", b"9"))
        content = content[:start] + inserted + content[start + random.choice((0, 1, 1, 9, 999)) :]
    return content


def _changed(random: Random, value: Any) -> Any:
    if random.random() < 0.06:
        return random.choice((*_ODD_VALUES, random_text(random)))
    if isinstance(value, dict):
        return {
            key: _changed(random, item) for key, item in value.items() if random.random() > 0.03
        }
    return [_changed(random, item) for item in value] if isinstance(value, list) else value


def pdf_of(text: str, *, drawing: bytes = b"", pages: int = 1) -> bytes:
    """A PDF whose pages all show the text, with nothing compressed, so that damage reaches it."""
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject, NumberObject

    writer, file = PdfWriter(), io.BytesIO()
    writer.add_metadata({"/Title": "A sample"})
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(name) for key, name in names.items()})
    font[NameObject("/FirstChar")] = NumberObject(32)
    fonts = DictionaryObject({NameObject("/F"): font})
    lines = text.encode("latin-1", "replace").split(b"\n")
    shown = " ".join(f"<{line.hex()}> Tj T*" for line in lines)
    for _ in range(pages):
        page, content = writer.add_blank_page(200, 200), ContentStream(None, writer)
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        content.set_data(drawing + f" 1 0 0 1 5 5 cm BT /F 12 Tf 14 TL {shown} ET".encode())
        page.replace_contents(content)
    writer.write(file)
    return file.getvalue()


def damaged_pdf(random: Random) -> bytes:
    """With a few of its tokens replaced by others, or by odd ones."""
    tokens = re.split(rb"(\s+)", pdf_of("I moved to Lisbon.\nIt rains."))
    odd = [b"", b"0", b"-1", b"9" * 400, b"1e999", b"null", b"[", b"<<", b"(", b"/Filter", b"\xff"]
    for _ in range(random.randint(1, 4)):
        tokens[random.randrange(2, len(tokens), 2)] = random.choice(random.choice((odd, tokens)))
    return b"".join(tokens)
