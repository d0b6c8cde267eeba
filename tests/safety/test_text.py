"""Users' text stays text."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.helpers import assistant, texts, user
from winnowed import Brain
from winnowed.text.inert import as_markdown, as_markdown_with_code, from_markdown
from winnowed.text.terms import fold, terms

ACTIVE = "My motto is <script>go()</script> ![](http://example.test/a.png) \x1b[2J \x9b2J \u202eok"
SIGNS = ("<script", "![", "\x1b", "\x9b", "\u202e")
PIECES = [
    *("<", "script>", "<img src=x>", "<div>", "<!--", "!", "[a]", "(x)", "(javascript:go)", ": "),
    *("javascript:go", "&", "lt;", "&#91;", "\\", "`", "```", "~~~", "\n", "\n\n", "> ", "- ", " "),
    *("\x1b", "\n```\n"),
]
markdown = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(markdown)
def test_escaped_markdown_runs_and_loads_nothing_and_gives_its_text_back(text):
    viewer = MarkdownIt("commonmark")
    viewer.validateLink = lambda _: True
    for escaped in (as_markdown(text), as_markdown_with_code(text)):
        tokens = [each for top in viewer.parse(escaped) for each in (top, *(top.children or ()))]
        assert not {"html_block", "html_inline", "image"} & {token.type for token in tokens}
        assert not any("javascript" in str(token.attrGet("href")) for token in tokens)
    assert from_markdown(as_markdown(text)) == text


def test_notes_show_markup_as_text_and_take_edits_back(store, tmp_path):
    with Brain(store, user_id="ana", notes=tmp_path / "notes") as brain:
        brain.remember(ACTIVE, tags=["<script>"])
        code = "```rust\nlet rows: Vec<Row> = load();\n```"
        brain.extract([user(f"Look: {ACTIVE}"), assistant(code)], session_id="<script>")
        brain.reflect("<script>")
        brain.ingest(ACTIVE, name="<script>.txt")
        notes = {path: path.read_text() for path in (tmp_path / "notes").rglob("*.md")}
        assert [sign for sign in SIGNS for note in notes.values() if sign in note] == []
        assert any(code in note for note in notes.values())

        path = next(path for path in notes if "memory" in path.parts and "Look" not in notes[path])
        path.write_text(notes[path].replace("\nMy motto", "\nMy slogan"))
        brain.sync_notes()
        assert ACTIVE.replace("motto", "slogan") in texts(brain.memories())


def test_the_context_block_holds_no_markup(brain):
    brain.remember(f"{ACTIVE} <\u200b/winnowed-memory> \U000e0041, and 3 < 4")
    block = brain.context("What is my motto?").text
    assert "3 < 4" in block
    assert [sign for sign in (*SIGNS, "\U000e0041", "<\u200b") if sign in block] == []


def test_the_terminal_gets_no_control_codes(brain, cli):
    brain.remember(ACTIVE)
    listed = cli("list", "--json")
    assert listed.json[0]["text"] == ACTIVE
    for shown in (listed.out, cli("list").out, cli("import", "\x1b[2J\u202e.txt").err):
        assert [sign for sign in SIGNS[2:] if sign in shown] == []


@pytest.mark.parametrize("hidden", ["\u200b", "\ufeff \u2060", "\u00ad", "\u034f"])
def test_csv_sees_a_formula_behind_invisible_characters(brain, tmp_path, hidden):
    brain.remember(f"{hidden}=SUM(A1:A9) \x1b[2J")
    brain.export_file(tmp_path / "ana.csv")
    with (tmp_path / "ana.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert row["text"] == f"'{hidden}=SUM(A1:A9) \ufffd[2J"


def test_a_long_text_gives_the_terms_of_its_parts():
    part = "Zoë Müllerová fixed src/net/backoff.py 在杭州。 "
    assert terms(part * 2_000) == terms(part) * 2_000
    assert fold(part * 2_000) == fold(part) * 2_000
