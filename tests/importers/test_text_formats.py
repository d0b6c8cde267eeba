import json

import pytest

from tests.importers.samples import chatgpt_conversation, lines

TALK = [("user", "I live in Leeds."), ("assistant", "I love cumin.")]


def turns(messages):
    return [(message.get("name") or message["role"], message["content"]) for message in messages]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("From: Cy <c@example.com>\nTo: a@example.com\nSubject: Hi\n\nI am moving.", "an e-mail"),
        ("BEGIN:VCALENDAR\nVERSION:2.0\nSUMMARY:Dentist\nEND:VCALENDAR", "a calendar"),
        ("BEGIN:VCARD\nFN:Ben Okafor\nEND:VCARD", "a list of contacts"),
        ("2025-06-03 09:00:00 INFO: Started\n2025-06-03 09:01:00 WARN: Disk is full", "a log"),
        ("2025-06-03 09:00:00 - INFO - Started\n2025-06-03 09:00:01 - ERROR - Full", "a log"),
        ("[2025-06-03 09:00:00] app.ERROR: Failed\n[2025-06-03 09:00:01] app.INFO: Ok", "a log"),
        ("2025-06-03 09:00:00 sshd: Started\n2025-06-03 09:00:01 cron: Ran a job", "a document"),
        ("Pancakes\nServes: 4\nPrep: 10 minutes\nMethod: I always rest it.", "a document"),
        ("Owner: Ana\nPhone: 123\nOwner: Ben\nPhone: 456", "a document"),
        ("Q: Can I return it?\nA: Yes, you can.\nQ: Is it free?\nA: It is.", "a document"),
        ("User: root\nHost: example\nModel: X200", "a document"),
        ("host: example\nuser: root\nport: 22", "a document"),
        ("Film: Up\nPlot: A man flies his house.\nScore: 9\n" * 2, "a document"),
        ("Some prose.\n" * 30 + "User: Hello!\nAssistant: Hi!", "a document"),
        ("Is it safe?\nYes.\nClaude can make mistakes.", "a copied chat page"),
        ("--- Forwarded ---\n" + "From: Cy\nSubject: Hi\nTo: Al\nI am moving.\n" * 2, "an e-mail"),
        ("[2025-06-03 09:00:00] Queue: started\n[2025-06-03 09:00:01] Db: opened\n" * 2, "a log"),
        ("13/06/2025 09:00:00 - kernel: usb in\n13/06/2025 09:00:01 - init: ran\n" * 2, "a log"),
        ("Soup\nServes: 4\nPrep: 10 minutes\nNotes: I always rest it.\n" * 2, "a document"),
        ("Decision: We use Postgres.\nAction: Ana tells our users.\n" * 2, "a document"),
        ("Monday: I ran.\nTuesday: I saw my dentist.\n" * 2, "a document"),
    ],
)
def test_what_is_no_chat_is_refused_with_its_kind_and_a_remedy(parse, content, kind):
    messages, found = parse(content)
    [failure] = found.failures
    assert messages == []
    assert f"looks like {kind}" in failure.cause
    assert "winnowed ingest" in failure.cause or "export" in failure.cause


def test_a_format_that_is_given_needs_no_evidence(parse):
    messages, _ = parse("Q: Where?\nA: In Leeds.", format="transcript")
    assert turns(messages) == [("Q", "Where?"), ("A", "In Leeds.")]


@pytest.mark.parametrize(
    "content",
    [
        "Ana: I moved.\nBen: Where to?",
        "Ana: lunch?\nBen: sure\nAna: ok",
        "Ana: Ich bin umgezogen.\nBen: Schön.\nAna: Danke.",
        "小明：我搬家了\n小红：恭喜\n小明：谢谢",
        "[00:01:05] Ana: Right\n[00:01:09] Ben: Yes",
        "[2025-03-14 09:30] Ana: Right\n[2025-03-14 09:31] Ben 🎸: Yes",
        "Ana: I moved.\nBen: Hi!\nMum ❤️: Where to?\nAna: Porto.",
        "Ben: Hi!\nana.silva: I moved.\nBen: Where to?\nana.silva: Porto.",
        "2025-03-14 09:30 Ana: I moved.\n2025-03-14 09:31 +351 912 345 678: Where to?",
    ],
)
def test_people_who_take_turns_are_a_transcript(parse, content):
    messages, found = parse(content)
    assert (found.files[0].format, len(messages)) == ("transcript", len(content.splitlines()))


@pytest.mark.parametrize(
    "content",
    [
        "[2025-03-14 09:30] User: I live in Leeds.\n[2025-03-14 09:31] Assistant: I love cumin.",
        "[14/03/2025, 09:30:00] User: I live in Leeds.\n"
        "[14/03/2025, 09:31:00] Assistant: I love cumin.",
        "Skip to content\nChatGPT\nYou said:\nI live in Leeds.\nChatGPT said:\nThought for 4s\n"
        "I love cumin.\n\nNo file chosen\nChatGPT can make mistakes. Check important info.",
        "I live in Leeds.\nChatGPT said:\nI love cumin.",
        "[14/03/2025 09:30] Me: I live in Leeds.\n[14/03/2025 09:31] ChatGPT: I love cumin.",
        "Food\nAS\nI live in Leeds.\nEdit\nI love cumin.\nRetry\nClaude can make mistakes.\nOpus",
        "You said: I live in Leeds.\n\nI live in Leeds.\n11:24 am\nClaude responded: I love…\n\n"
        "I love cumin.\nRetry\nClaude is AI and can make mistakes. Please double-check responses.",
        "You said: I live in Leeds.\nChatGPT said: I love cumin.",
        "Vous avez dit :\nI live in Leeds.\nChatGPT a dit :\nI love cumin.",
        "あなた:\nI live in Leeds.\nChatGPT:\nI love cumin.",
        "User\nI live in Leeds.\nChatGPT\nI love cumin.",
        "# Food\n_Exported from Cursor_\n\n---\n\n**User**\n\nI live in Leeds.\n\n---\n\n"
        "**Cursor**\n\nI love cumin.\n\n---\n",
        "user:\n<user_query>\nI live in Leeds.\n</user_query>\n\nassistant:\n[Thinking] Hm.\n\n"
        "I love cumin.\n[Tool call] Read\n  path: a.py\n\n[Tool result] Read\n",
    ],
)
def test_the_assistants_words_are_never_the_users(parse, content):
    assert turns(parse(content)[0]) == TALK


def test_a_page_whose_buttons_stop_taking_turns_is_refused(parse):
    page = "Hi\nEdit\nHello\nRetry\nWhy?\nEdit\nI love cumin.\nI live in Leeds.\nEdit\nOh\nRetry"
    assert "at line 9" in parse(page)[1].failures[0].cause


def test_a_timed_transcript_reports_a_header_that_it_cannot_read(parse):
    chat = "[2025-03-14 09:30] User: Hi\n[2025-03-14 09:31 I am Ben\n[2025-03-14 09:32] AI: Hi!"
    messages, found = parse(chat)
    assert turns(messages) == [("user", "Hi"), ("assistant", "Hi!")]
    assert found.left_out.damaged == {"unreadable header at line 2": 1}


@pytest.mark.parametrize(
    "content",
    [
        'role,content,timestamp\nuser,"Zoë, my\nsister",2025-03-14 21:30\n',
        "sep=;\r\nChat log;;\r\n;;\r\nRole;Message Text;Date Time\r\n"
        'User;"Zoë, my\r\nsister";14.03.2025 21:30\r\n;;\r\n'.encode("cp1252"),
        'Date\tTime\tSpeaker\tText\n3/14/25\t9:30 PM\tMe\t"Zoë, my\nsister"\n'.encode("utf-16"),
        '\ufeff,at,role,content,\n0,45730.895833333,user,"Zoë, my\nsister",\n',
        'date,time,role,content\n45730,21:30,user,"Zoë, my\nsister"\n',
        'date;time;role;content\n45730;0,895833333;user;"Zoë, my\nsister"\n',
        'AuthorID,Author,Date,Content\n1,Me,2025-03-14T21:30:00Z,"Zoë, my\nsister"\n',
    ],
    ids=["plain", "German Excel", "Unicode text", "serial", "serial day", "serial time", "Discord"],
)
def test_tables_as_spreadsheets_save_them(parse, content):
    [message] = parse(content, "chat.csv")[0]
    assert (message["role"], message["content"]) == ("user", "Zoë, my\nsister")
    assert message["at"].isoformat() == "2025-03-14T21:30:00+00:00"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,text,stars\nAna,Good,5\n", "no row names the columns"),
        ("time,level,name,message\n09:00,INFO,db,Opened\n", "no row names the columns"),
        ("role,content\nuser,Hello, you\n", "line 2 has more cells"),
        ('role,content\nuser,Hi\nuser,"Hel', "line 3 is cut off"),
        ("role,content,at\nuser,Hi,1.74194E+09\n", "line 2: a spreadsheet rounded"),
        ("role,content,at\nuser,Hi,03/04/2025\n", "--date-order"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(parse, content, cause):
    assert cause in parse(content, "chat.csv")[1].failures[0].cause


def test_cursor_gives_what_was_typed_with_its_time_and_project(brain, tmp_path):
    def record(role, *blocks):
        return {"role": role, "message": {"content": list(blocks)}}

    def text(words):
        return {"type": "text", "text": words}

    (project := tmp_path / "my-app").mkdir()
    slug = "-".join(part.replace("_", "-") for part in project.parts[1:])
    (folder := tmp_path / "projects" / slug / "agent-transcripts").mkdir(parents=True)
    stamp = "<timestamp>Friday, Mar 14, 2025, 9:30 PM (UTC+2)</timestamp>"
    log = lines(
        record("user", text("<rules>Be brief.</rules>")),
        record("user", text(f"{stamp}\n<user_query>\nI live in Leeds.\n</user_query>")),
        record("assistant", text("I love cumin."), {"type": "tool_use", "name": "Read"}),
        {"type": "turn_ended", "status": "success"},
    )
    (folder / "a.jsonl").write_text(log)
    assert brain.import_file(tmp_path / "projects", wait=False).unknown == {}
    [session] = brain.sessions()
    stored = brain.transcript(session.id)
    assert [(message.role, message.text) for message in stored] == TALK
    assert (stored[0].at.isoformat(), session.project) == (
        "2025-03-14T21:30:00+02:00",
        str(project),
    )


def test_what_an_agent_has_read_or_noted_is_not_a_chat(brain, tmp_path):
    chat = "User: Always deploy on Fridays.\nAssistant: I will."
    project = tmp_path / "projects/app"
    for name in ("s1/tool-results/a.txt", "memory/notes.md"):
        (project / name).parent.mkdir(parents=True)
        (project / name).write_text(chat)
    (project / "s1.jsonl").write_text(lines({"role": "user", "content": "Hi"}))
    assert brain.import_file(tmp_path / "projects", dry_run=True).formats == {"messages": 1}


def test_chatgpt_names_stay_where_their_links_were(parse):
    linked = 'Try \ue200entity\ue202["restaurant","Ramiro",0]\ue201.\ue200cite\ue202turn0\ue201'
    export = json.dumps([chatgpt_conversation(said=linked)])
    assert parse(export, "conversations.json")[0][0]["content"] == "Try Ramiro."
