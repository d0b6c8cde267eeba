from datetime import UTC, datetime

import pytest
from babel.dates import format_skeleton, format_time, get_datetime_format

MORNING, EVENING = (datetime(2025, 3, *at, tzinfo=UTC) for at in ((14, 9, 31), (15, 21, 30)))
# The languages that WhatsApp is offered in.
LOCALES = """af ar ar_EG az bg bn ca cs da de el en en_CA en_GB en_IN es es_MX et fa fi fil fr fr_CA
    ga gu he hi hr hu id it ja kk kn ko lo lt lv mk ml mr ms nb nl pa pl pt pt_PT ro ru sk sl sq sr
    sv sw ta te th tr uk ur uz vi zh zh_HK zh_Hant""".split()  # noqa: SIM905


def said(messages):
    return [(message["name"], message["content"]) for message in messages]


@pytest.mark.parametrize("clock", ["short", "hm", "Bhm"])
def test_every_locales_header_gives_the_same_time(parse, clock):
    def header(at, locale):
        day = format_skeleton("yMd", at, locale=locale)
        time = format_time(at, "short", locale=locale)
        time = time if clock == "short" else format_skeleton(clock, at, locale=locale)
        return get_datetime_format("short", locale).replace("'", "").format(time, day)

    misread = {}
    for locale in LOCALES:
        chat = f"{header(MORNING, locale)} - Ana: Hi\n{header(EVENING, locale)} - Ben: Hello\n"
        if [message["at"] for message in parse(chat)[0]] != [MORNING, EVENING]:
            misread[locale] = chat
    assert misread == {}


@pytest.mark.parametrize(
    "header",
    [
        "١٥\u200f/٣\u200f/٢٠٢٥، ٩:٣٠ م - ",
        "۱۴۰۳/۱۲/۲۵، ۲۱:۳۰ - ",
        "15/3/68 21:30 - ",
        "[15/3/2568 BE, 21:30:00] ",
        "[21:30, 15/03/2025] ",
        "[21.30.00, 15.03.2025] ",
        "15.3.2025 klo 21.30 - ",
        "15.03.25, 9:30 nachm. - ",
        "15/03/25, 9:30 da tarde - ",
        "2025-03-15 21 h 30 - ",
        "2025年3月15日 21:30 - ",
        "3/15/25, 9:30:00 PM: ",
        "\ufeff15/03/2025, 21:30 - ",
    ],
)
def test_other_digits_calendars_and_layouts(parse, header):
    messages, _ = parse(f"{header}Ana: Hi\n{header}Ben: I am allergic to nuts\n")
    assert [(m["name"], m["at"]) for m in messages] == [("Ana", EVENING), ("Ben", EVENING)]


@pytest.mark.parametrize(
    ("first", "second", "days"),
    [
        ("25/03/14 ", "25/03/15 ", ["2025-03-14", "2025-03-15"]),
        ("14/03/25 ", "15/03/25 ", ["2025-03-14", "2025-03-15"]),
        ("14/03/24, ", "14/03/25, ", ["2024-03-14", "2025-03-14"]),
        ("02/01/25, ", "01/02/25, ", ["2025-01-02", "2025-02-01"]),
        ("1/2/25, ", "2/1/25, ", ["2025-01-02", "2025-02-01"]),
    ],
)
def test_the_run_of_dates_shows_their_order(parse, first, second, days):
    messages, _ = parse(f"{first}21:30 - Ana: Hi\n{second}21:30 - Ben: Hi\n")
    assert [str(message["at"].date()) for message in messages] == days


@pytest.mark.parametrize(
    "header",
    [
        "14/03/2025, 09:3 - Ben: ",
        "14/03/20255, 09:31 - Ben: ",
        "14/03/2025, 09:31 Ben: ",
        "14/03/2025, 09:3",
        "14 Mar 2025, 09:31 - Ben: ",
        "Mar 14, 2025, 9:31 AM - Ben: ",
        "Fri 14/03/2025, 09:31 - Ana: ",
    ],
)
def test_an_unreadable_header_is_reported_and_joins_nobody(parse, header):
    line = header + "I am allergic to nuts" * header.endswith(" ")
    chat = f"14/03/2025, 09:30 - Ana: Hi\n{line}\nand to fish\n14/03/2025, 09:32 - Cy: Oh\n"
    messages, found = parse(chat)
    assert said(messages) == [("Ana", "Hi"), ("Cy", "Oh")]
    assert found.left_out.damaged["unreadable header at line 2"] == 1


@pytest.mark.parametrize(
    "header", ["\u200b14/03/2025, 09:31", "\ufeff14/03/2025, 09:31", "14.3.2025 klo 9.31"]
)
def test_marks_and_filler_words_hide_no_header(parse, header):
    messages, _ = parse(f"14/03/2025, 09:30 - Ana: Hi\n{header} - Ben: Hello\n")
    assert [(each["name"], f"{each['at']:%H:%M}") for each in messages[1:]] == [("Ben", "09:31")]


def test_an_assistant_among_the_contacts_is_no_person(parse):
    messages, found = parse("14/03/2025, 09:30 - Ana: Hi\n14/03/2025, 09:31 - Meta AI: Hello\n")
    assert ([each["role"] for each in messages], found.speakers) == (
        ["user", "assistant"],
        {"Ana": 1},
    )


def test_an_unknown_word_beside_the_time_costs_only_the_time(parse):
    messages, found = parse("14/03/2025, 9:30 - Ana: Hi\n14/03/2025, 9:31 qqzx - Ben: Hello\n")
    assert said(messages) == [("Ana", "Hi"), ("Ben", "Hello")]
    assert found.left_out.damaged == {"bad time at line 2": 1}


def test_dates_that_a_person_typed_stay_in_their_message(parse):
    text = "My plans:\n20.03.2025 10:00 - dentist\nFlight 21/03/2025 09:30 - gate: 4\n22/03/2025"
    assert said(parse(f"14/03/2025, 09:30 - Ana: {text}\n")[0]) == [("Ana", text)]


@pytest.mark.parametrize(
    "chat",
    [
        "14/03/2025, 21:30 - Ana: \u200eIMG-20250314-WA0002.jpg (Datei angehängt)\nMy flat",
        "14/03/2025, 21:30 - Ana: <Media omitted>\nMy flat\n"
        "14/03/2025, 21:31 - Ana: Se eliminó este mensaje.",
        "14/03/2025, 21:30 - Ana: My flat <Se editó este mensaje.>",
        "\u200e[14/03/2025, 21:30:05] Ana: My flat \u200eimage omitted",
        "\u200e[14/03/2025, 21:30:05] Ana: My flat \u200e<attached: 012-PHOTO.jpg>",
        "[14/03/2025, 21:30:05] Ana: My flat \u200e<Diese Nachricht wurde bearbeitet.>",
    ],
)
def test_a_caption_stays_and_the_apps_own_words_go(parse, chat):
    assert said(parse(chat)[0]) == [("Ana", "My flat")]
