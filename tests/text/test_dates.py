import re
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from winnowed.text.dates import Marked, Tense, Tenses, date_statement, find_dates

# A Wednesday evening; in UTC it is already Thursday.
NOW = datetime.fromisoformat("2025-05-21T21:30:00-07:00")

# The first day, and the last where it differs.
OCCURRED = {
    "We meet June eighteenth nine thirty": "2025-06-18",
    "We'll open gifts on Christmas morning": "2025-12-25",
    "We met on Chinese New Year 2023": "2023-01-22",
    "We visit on Diwali": "2025-10-20",
    "We met on Hanukkah 2024": "2024-12-26",
    "Signed Aug/01/2021": "2021-08-01",
    "Signed 23-2021-September": "2021-09-23",
    "Signed 5/3/'21": "2021-05-03",
    "It was due last 6/12": "2024-06-12",
    "I pushed it 2d ago": "2025-05-19",
    "I'm back in two weeks on Monday": "2025-06-02",
    "It ends 1 year 2 months 3 days from today": "2026-07-24",
    "We fly home 6/22": "2025-06-22",
    "The deadline is 9-18-25": "2025-09-18",
    "I'll be back on 22.06": "2025-06-22",
    "We met 08/12, 2021": "2021-08-12",
    "It is due 16 11 2025": "2025-11-16",
    "Signed 2021. 11. 16": "2021-11-16",
    "I moved last November 16": "2024-11-16",
    "We leave on the first": "2025-06-01",
    "Rent goes up 20th next month": "2025-06-20",
    "It will arrive in 3 business days": "2025-05-26",
    "I start 2 weeks and 3 days from now": "2025-06-07",
    "Pay two days prior to June 5": "2025-06-03",
    "I'm off Friday week": "2025-05-30",
    "We met two Fridays ago": "2025-05-09",
    "Let's meet the second Sunday": "2025-06-08",
    "see you 2morrow": "2025-05-22",
    "It was sealed on 15 June 1215": "1215-06-15",
    "She was born May 3 nineteen oh five": "1905-05-03",
    "We visit on Yom Kippur": "2025-10-02",
    "We visited on Passover 2024": "2024-04-23",
    "We visit on Eid al-Adha": "2025-06-06",
    "I got married on 14 June 2019.": "2019-06-14",
    "Signed on Sept. 3rd, 2021": "2021-09-03",
    "It shipped 2024-02-29T10:00:00Z": "2024-02-29",
    "We closed on 25/12/2020": "2020-12-25",
    "We closed on 3.4.2020": "2020-04-03",
    "The demo is on 6/3": "2025-06-03",
    "It came the day before yesterday": "2025-05-19",
    "I slept badly last night": "2025-05-20",
    "May and I bought a boat a fortnight ago. We may repaint it.": "2025-05-07",
    "I quit a year and a half ago": "2023-11-21",
    "I leave in three weeks": "2025-06-11",
    "It's a week from tomorrow": "2025-05-29",
    "My test is a week tomorrow": "2025-05-29",
    "We will sail two weeks today": "2025-06-04",
    "got my exam a fortnight tomorrow so quiz me": "2025-06-05",
    "I moved up to three times a week today": "2025-05-21",
    "My operation is booked for January 8th.": "2026-01-08",
    "I booked a table for June 2": "2025-06-02",
    "We're getting married on the twenty-first of March": "2026-03-21",
    "I broke my arm on December 3": "2024-12-03",
    "I phoned her on Friday": "2025-05-16",
    "I'll see her on Friday": "2025-05-23",
    "On Monday I started at Acme": "2025-05-19",
    "The exam is next Tuesday": "2025-05-27",
    "We met last Saturday": "2025-05-17",
    "We met on Tuesday of last week": "2025-05-13",
    "Next week on Thursday I fly out": "2025-05-29",
    "Rent is due on the 3rd.": "2025-06-03",
    "I moved on 3 March last year": "2024-03-03",
    "We return on the 15th of next month": "2025-06-15",
    "We vote on the second Tuesday of November": "2025-11-11",
    "I proposed two days before Christmas": "2024-12-23",
    "It was Easter 2019": "2019-04-21",
    "I sold my flat and I start at Orrin on 1 June": "2025-06-01",
    "I'm off in 3 days on Friday": "2025-05-23",
    "I quit 1 year, 2 months and 3 days ago": "2024-03-18",
    "It should be done by 4/2": "2026-04-02",
    "We left on 5 Jan 19.": "2019-01-05",
    "It's in 2 days on Friday": "2025-05-23",
    "Lunch is Friday 6.6": "2025-06-06",
    "Pay by 20 of next month": "2025-06-20",
    "It failed on 20240131": "2024-01-31",
    "Ayer adopté un perro.": "2025-05-20",
    "Ich bin vor drei Tagen umgezogen.": "2025-05-18",
    "Je me suis marié le 14 juin 2019.": "2019-06-14",
    "我2019年6月14日结婚了": "2019-06-14",
    "昨日引っ越しました": "2025-05-20",
    "Me mudé el mes pasado": "2025-04-01 2025-04-30",
    "I ran a race last week": "2025-05-12 2025-05-18",
    "We hiked last weekend": "2025-05-17 2025-05-18",
    "I broke my wrist last month": "2025-04-01 2025-04-30",
    "I moved in March": "2025-03-01 2025-03-31",
    "I'm moving in March": "2026-03-01 2026-03-31",
    "What did I do last summer?": "2024-06-01 2024-08-31",
    "What happened in 2012?": "2012-01-01 2012-12-31",
    "the first week of May 2023": "2023-05-01 2023-05-07",
    "in the past two weeks": "2025-05-07 2025-05-21",
    "It launches in Q3 2026": "2026-07-01 2026-09-30",
    "We spoke in early April": "2025-04-01 2025-04-10",
    "It is due at the end of the month": "2025-05-21 2025-05-31",
    "I'm away June 3-7": "2025-06-03 2025-06-07",
    "I was there June 3-7, 2022": "2022-06-03 2022-06-07",
    "between November and February 2021": "2020-11-01 2021-02-28",
    "see you tomoz": "2025-05-22",
    "it broke last nite": "2025-05-20",
    "my passport landed this morn": "2025-05-21",
    "we met Thursday last": "2025-05-15",
    "we met a week last Friday": "2025-05-09",
    "graduation is may twenty ninth": "2025-05-29",
    "rent goes up to 2100 july 1": "2025-07-01",
    "I pay $19 a month from today": "2025-05-21",
    "the visa arrived through tuesday": "2025-05-20",
    "we're camping nxt wknd": "2025-05-31 2025-06-01",
    "we camped over Easter weekend": "2025-04-19 2025-04-20",
    "it's due b4 month end": "2025-05-21 2025-05-31",
    "I grew up in the 90s": "1990-01-01 1999-12-31",
}
VALIDITY = {
    "I've worked at Foxglove since June 2024.": ("2024-06-01", None),
    "I've been vegan since September": ("2024-09-01", None),
    "I have lived here for three years": ("2022-05-21", None),
    "Starting next Monday I work remotely": ("2025-05-26", None),
    "I'm in Oslo until June": (None, "2025-07-01"),
    "I worked there until March": (None, "2025-04-01"),
    "I'm on leave for the next two weeks": (None, "2025-06-05"),
    "I'm on antibiotics for ten days": (None, "2025-06-01"),
    "I lived in Paris from 2015 to 2018": ("2015-01-01", "2019-01-01"),
    "I'm in Rome from April to August": ("2025-04-01", "2025-09-01"),
    "I lived in Rome for two years": (None, None),
    "We keep logs for 30 days": (None, None),
}
UNDATED = [
    "May one evening be enough?",
    "I scored 9/10, and we meet at 6.30.",
    "Cut back 1/2, and I got 1st in the race.",
    "The cache will expire after 30 days.",
    "We sold 12 11 2025 units.",
    "May and I think we may march on.",
    "April told June about August Wilson.",
    "We pin version 3.11.4 and 1.2.20, on port 2019.",
    "Add 1/2 cup; the ratio is 3/4 and support is 24/7.",
    "Keep it in 2000 words, with a limit of 2048 tokens.",
    "I swim every Monday, on Fridays, and in summer.",
    "We run on 22.04, and Julio is from Mars.",
    "I work Monday to Friday.",
    "I sat in the sun on the 3rd floor.",
    "I coded it in three days with Spring Boot.",
    "I love Christmas and drive a 2015 Honda.",
    "I'm in my 30s and my son is 5 years old.",
    "It happened on February 30.",
    "It was 99999 years ago.",
]


@pytest.mark.parametrize(("text", "days"), OCCURRED.items())
def test_when_it_occurred(text, days):
    occurred = date_statement(text, NOW).occurred
    first, last = days.split()[0], days.split()[-1]
    assert occurred.start.isoformat() == f"{first}T00:00:00-07:00"
    assert occurred.end.date() == date.fromisoformat(last) + timedelta(days=1)


@pytest.mark.parametrize(("text", "expected"), VALIDITY.items())
def test_from_and_until_when_it_holds(text, expected):
    timing = date_statement(text, NOW)
    edges = (timing.valid_from, timing.valid_to)
    assert tuple(edge and edge.date().isoformat() for edge in edges) == expected


def timing_of(marked, overall=Tense.UNKNOWN):
    """As if the reader had found `[past]` and `{future}` times."""
    text = re.sub(r"[][{}]", "", marked)
    found = enumerate(re.finditer(r"[\[{].*?[]}]", marked))
    marks = [
        Marked(m.start() - 2 * n, m.end() - 2 * n - 2, Tense("past" if "[" in m[0] else "future"))
        for n, m in found
    ]
    return date_statement(text, NOW, Tenses(marks, overall))


@pytest.mark.parametrize(
    ("marked", "day"),
    [
        ("moved in [saturday]", "2025-05-17"),
        ("moved the dentist to {saturday}", "2025-05-24"),
        ("had to push the dentist to [june 3]", "2025-06-03"),
        ("got an interview {thurs} at the mill", "2025-05-22"),
        ("Married [1987]", "1987-01-01"),
        ("the paper deadline is {6.15}", "2025-06-15"),
        ("food permit by {28th}", "2025-05-28"),
        ("{Friday's} report is cancelled", "2025-05-23"),
        ("the date was always {June 15}, I misread", "2025-06-15"),
        ("in Rugby since [two weeks]", "2025-05-07"),
        ("the Monday class starts {June 9}", "2025-06-09"),
        ("we play on Friday nights", None),
        ("I get paid on the 15th", None),
        ("broke my collarbone [at 15]", None),
    ],
)
def test_the_readers_marks_settle_direction_and_what_is_a_date(marked, day):
    occurred = timing_of(marked).occurred
    assert (occurred and occurred.start.date().isoformat()) == day


@pytest.mark.parametrize(
    ("marked", "first", "days"),
    [
        ("exam {next tues} lol", "05-27", 1),
        ("flying {tmrw}", "05-22", 1),
        ("see her {the 23rd} probs", "05-23", 1),
        ("quit [2 wks ago]", "05-07", 1),
        ("lease ends {end of may}", "05-21", 11),
        ("booked portugal {june 12-20}", "06-12", 9),
        ("away {the 28th-3rd}", "05-28", 7),
        ("off {thu-sun}", "05-22", 4),
        ("{sat morning} vet", "05-24", 1),
        ("op {tues 3/6}", "06-03", 1),
        ("due {eod fri}", "05-23", 1),
        ("i start {w/c 2 june}", "06-02", 7),
        ("i start {in 2-3 weeks}", "06-04", 8),
        ("quit [3 or 4 weeks ago]", "04-23", 8),
        ("quit [a month or so ago]", "04-21", 1),
        ("scan on {tuseday}", "05-27", 1),
        ("scan on {septmber 15}", "09-15", 1),
    ],
)
def test_dates_as_people_type_them(marked, first, days):
    occurred = timing_of(marked).occurred
    assert (f"{occurred.start:%m-%d}", (occurred.end - occurred.start).days) == (first, days)


def test_a_plan_is_dated_by_until_and_a_state_is_ended_by_it():
    june = datetime.fromisoformat("2025-06-01T00:00:00-07:00")
    assert timing_of("it is put off until {June}", Tense.FUTURE).occurred.start == june
    assert timing_of("I don't start until {June}", Tense.FUTURE).valid_to is None
    assert timing_of("I'm going to Japan for two weeks", Tense.FUTURE).valid_to is None
    banned = timing_of("I'm banned until {June}")
    assert (banned.occurred, banned.valid_to.month) == (None, 7)


@pytest.mark.parametrize(
    ("said", "day"),
    [
        ("had to push the dentist to sept 15", "2025-09-15"),
        ("made it to pittsburgh! moved in saturday", "2025-05-17"),
        ("I saw my cardiologist on Friday", "2025-05-16"),
        ("I start at Orrin on 1 March", "2026-03-01"),
    ],
)
def test_the_reader_gives_the_direction(brain, said, day):
    assert brain.remember(said, at=NOW).occurred.start.date().isoformat() == day


@pytest.mark.parametrize("text", UNDATED)
def test_no_false_dates(text):
    assert find_dates(text, NOW) == []


def test_mentions_carry_their_place_role_and_slack():
    text = "Since 2019, until next month, as I said two years ago"
    found = [(text[m.start : m.end], m.role, m.slack.days) for m in find_dates(text, NOW)]
    assert found == [("2019", "since", 0), ("next month", "until", 0), ("two years ago", "at", 182)]


def test_later_counts_from_the_date_before_it():
    _, left = find_dates("I landed on 3 May and left two days later.", NOW)
    assert left.period.start.date() == date(2025, 5, 5)
    assert find_dates("I sailed two days later.", NOW) == []


WORDS = sorted({word for text in [*OCCURRED, *VALIDITY, *UNDATED] for word in text.split()})


@settings(derandomize=True, max_examples=500, deadline=None)
@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=12).map(" ".join),
    st.datetimes(),
)
def test_any_text_gives_ordered_mentions_inside_it(text, reference):
    position = 0
    for mention in find_dates(text, reference):
        assert position <= mention.start < mention.end <= len(text)
        assert mention.period.start < mention.period.end
        position = mention.end
    for tenses in (None, Tenses([Marked(len(text) // 2, len(text), Tense.PAST)])):
        timing = date_statement(text, reference, tenses)
        assert not (timing.valid_from and timing.valid_to) or timing.valid_from < timing.valid_to


@pytest.mark.parametrize(
    ("time", "tense", "day"),
    [
        ("letzten Donnerstag", Tense.PAST, "2026-02-26"),
        ("morgen", Tense.FUTURE, "2026-03-05"),
        ("el lunes por la mañana", Tense.FUTURE, "2026-03-09"),
        ("antes de ayer", Tense.PAST, "2026-03-02"),
        ("hier", Tense.PAST, "2026-03-03"),
        ("dans trois jours", Tense.FUTURE, "2026-03-07"),
        ("dia 30", Tense.FUTURE, "2026-03-30"),
        ("na sexta-feira passada", Tense.PAST, "2026-02-27"),
        ("下周五", Tense.FUTURE, "2026-03-13"),
        ("十二月二十四号", Tense.FUTURE, "2026-12-24"),
        ("来週の土曜日", Tense.FUTURE, "2026-03-14"),
        ("3日前", Tense.PAST, "2026-03-01"),
    ],
)
def test_a_time_that_is_marked_in_another_language_is_read(time, tense, day):
    tenses = Tenses([Marked(0, len(time), tense, is_foreign=True)], tense)
    timing = date_statement(time, datetime(2026, 3, 4, 12, tzinfo=UTC), tenses)
    assert f"{timing.occurred.start:%F}" == day
