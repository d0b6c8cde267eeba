from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from winnowed import InputError
from winnowed.domain.memory import Memory
from winnowed.domain.scope import Scope
from winnowed.notes import generated, layout, memory_notes
from winnowed.notes.format import read_loose_note, read_note

NOW = datetime(2026, 1, 1, tzinfo=UTC)
TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"))
MARKUP = st.lists(st.sampled_from([*"-:[]{}&*!|>'\"#\n\r a\x85\u2028", "---\n"])).map("".join)
NAMES = st.text(st.characters(codec="utf-8", min_codepoint=32), min_size=1, max_size=256)


def memory(text, **fields):
    times = dict.fromkeys(
        ("said_at", "last_said_at", "valid_from", "recorded_at", "changed_at"), NOW
    )
    return Memory(
        id="mem_1", text=text, type="fact", confidence=1, lineage="mem_1", **times, **fields
    )


@given(TEXT | MARKUP, st.lists(TEXT | MARKUP, max_size=3), TEXT | MARKUP)
def test_a_note_that_nobody_touched_shows_no_edit(text, tags, source):
    held = memory(text, tags=tuple(tags), source=source)
    note = read_note(memory_notes.as_note(held, None))
    assert memory_notes.editable_in(note) == memory_notes.editable_of(held)


@given(st.binary() | MARKUP.map(lambda head: f"---\n{head}\n---\nbody".encode()))
def test_any_bytes_are_read_or_refused(content):
    for read in (read_note, read_loose_note):
        try:
            assert isinstance(read(content).body, str)
        except InputError as error:
            assert str(error).endswith(".")


@pytest.mark.parametrize(
    "head",
    [
        "a: " + "[" * 20_000,
        "a: " + "x" * 40_000,
        f"a: &x {'y' * 10_000}\nb: [{'*x, ' * 2_000}]",
        "a: &x [*x]",
        'a: "\\0"',
        'a: "\\UFFFFFFFF"',
    ],
    ids=["deep", "long", "aliases", "cycle", "nul", "code point"],
)
def test_costly_frontmatter_is_refused(head):
    with pytest.raises(InputError):
        read_note(f"---\n{head}\n---\nbody".encode())


def test_line_endings_and_a_byte_order_mark_are_not_edits():
    held = memory("Two\nlines", tags=("no", "1.10"))
    content = b"\xef\xbb\xbf" + memory_notes.as_note(held, None).replace(b"\n", b"\r\n")
    assert memory_notes.edited_parts(read_note(content), held) == set()


@given(NAMES.filter(str.strip), NAMES.filter(str.strip))
def test_users_get_folders_of_their_own_inside_the_root(first, second):
    root = Path("/notes")
    scopes = {Scope("default", first), Scope("default", second), Scope(second, first)}
    folders = {layout.user_folder(root, scope) for scope in scopes}
    assert len({folder.name.casefold() for folder in folders}) == len(scopes)
    assert all(f.parent == root and len(f.name.encode()) < 255 for f in folders)


@given(TEXT)
def test_a_title_makes_one_short_file_name(title):
    folder, name = layout.note_path("wiki", title, "key").split("/")
    assert folder == "wiki" and name[0] not in "._" and len(name.encode()) < 255


def test_additions_to_a_generated_note_are_split_into_statements():
    ours = generated.seal({"title": "Home"}, "# Home\n\n- Lives in Porto. ([[a|2026]])")
    edited = ours + b"- Has a balcony. ([[a|2026]])\n\n## Mine\n\nThe boiler\nis new.\n"
    found = generated.additions(edited, generated.line_digests(ours))
    assert found.statements == ["Has a balcony.", "## Mine\nThe boiler\nis new."]
    assert generated.is_intact(ours) and not generated.is_intact(edited)
    assert not found.replaces_ours
