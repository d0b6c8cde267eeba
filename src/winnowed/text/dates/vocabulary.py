"""The words of the date grammar. Each word or phrase has tags, and a number for each tag."""

from collections import defaultdict

from winnowed.text.dates import languages
from winnowed.text.dates.days import Unit
from winnowed.text.dates.holidays import HOLIDAYS
from winnowed.text.patterns import word_set

Tags = dict[str, float]

_CARDINALS = """one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen
    |fifteen|sixteen|seventeen|eighteen|nineteen"""
_ORDINALS = """first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth
    |thirteenth|fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth"""
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_MONTHS = """january jan|february feb febuary|march mar|april apr|may|june jun|july jul|august aug
    |september sep sept|october oct|november nov|december dec"""
_WEEKDAYS = """monday mon|tuesday tue tues|wednesday wed weds wednes wensday wendsday
    |thursday thu thur thurs|friday fri|saturday sat|sunday sun"""


def _numbered(groups: str, first: int = 1) -> dict[str, float]:
    return {word: n for n, group in enumerate(groups.split("|"), first) for word in group.split()}


def _phrases(values: dict[str, float]) -> dict[str, float]:
    return {phrase: value for group, value in values.items() for phrase in group.split("|")}


def _with_tens(ones: dict[str, float]) -> dict[str, float]:
    return ones | {
        f"{tens_word} {word}": tens * 10 + value
        for tens_word, tens in _numbered(_TENS, 2).items()
        for word, value in ones.items()
        if value < 10
    }


_NUMBERS = _with_tens(_numbered(_CARDINALS)) | {w: n * 10 for w, n in _numbered(_TENS, 2).items()}
_RANKS = _with_tens(_numbered(_ORDINALS)) | {"thirtieth": 30}
_SPOKEN_YEARS = {
    f"{century} {words}": hundreds + value
    for century, hundreds in (
        ("nineteen", 1900),
        ("nineteen hundred and", 1900),
        ("twenty", 2000),
        ("two thousand", 2000),
        ("two thousand and", 2000),
    )
    for words, value in _NUMBERS.items()
    if value >= 10 or " " in century
} | {f"nineteen oh {words}": 1900 + value for words, value in _NUMBERS.items() if value < 10}

_BY_TAG: dict[str, dict[str, float]] = {
    "MONTH": _numbered(_MONTHS),
    "WEEKDAY": _numbered(_WEEKDAYS, 0),
    "WEEKDAYS": {f"{day}s": n for day, n in _numbered(_WEEKDAYS, 0).items() if "day" in day},
    "SEASON": _phrases({"spring": 3, "summer": 6, "autumn|fall": 9, "winter": 12}),
    "QUARTER": _numbered("q1|q2|q3|q4"),
    "HOLIDAY": _phrases({names: index for index, names in enumerate(HOLIDAYS)}),
    "COUNT": _NUMBERS
    | _phrases({"a|an": 1, "half a|half an": 0.5, "a dozen": 12, "a hundred|one hundred": 100}),
    "FEW": _phrases(
        {"a couple|a couple of|couple|couple of": 2, "a few|few|some": 3, "several": 4}
    ),
    "ORDINAL": _RANKS,
    "DAY": {words: value for words, value in (_NUMBERS | _RANKS).items() if value <= 31},
    "YEAR": _SPOKEN_YEARS,
    "OLD_YEAR": {"two thousand": 2000, "nineteen hundred": 1900},
    "UNIT": _phrases(
        {
            "day|days|night|nights": Unit.DAY,
            "week|weeks|wk|wks": Unit.WEEK,
            "fortnight|fortnights": Unit.FORTNIGHT,
            "month|months|mo|mos|mth|mths|mnth|mnths": Unit.MONTH,
            "quarter|quarters": Unit.QUARTER,
            "year|years|yr|yrs": Unit.YEAR,
            "decade|decades": Unit.DECADE,
        }
    ),
    "SHORT_UNIT": {"d": Unit.DAY, "w": Unit.WEEK, "y": Unit.YEAR},
    "MINUTES": _phrases({"hour|hours|hr|hrs": 60, "minute|minutes|min|mins": 1}),
    "WHICH": _phrases(
        {
            "last|previous|prior|past|this past": -1,
            "this|current|same": 0,
            "next|following|coming|upcoming|this coming|this upcoming|this next": 1,
        }
    ),
    "PART": _phrases(
        {
            "early|beginning of|start of": 0,
            "mid|middle of": 1,
            "late|end of": 2,
        }
    ),
    "END_OF": _phrases(
        {
            "eow": Unit.WEEK,
            "eom|month end": Unit.MONTH,
            "eoq|quarter end": Unit.QUARTER,
            "eoy|year end": Unit.YEAR,
        }
    ),
    "OTHER_MONTH": _numbered(languages.MONTHS),
    "OTHER_UNIT": _phrases(languages.UNITS),
    "OTHER_COUNT": _phrases(languages.COUNTS),
    "LAST_UNIT": _phrases(languages.LAST_UNIT),
    "NEXT_UNIT": _phrases(languages.NEXT_UNIT),
    "NEARBY": _phrases(languages.NEARBY)
    | _phrases(
        {
            "day before yesterday|night before last": -2,
            "yesterday|yesterdays|yday|yest|yesty|ystrdy|ystd|ydy": -1,
            "last night|last nights|last nite|lastnight|last evening": -1,
            "today|todays|tonight|tonite|this morning|this afternoon|this evening": 0,
            "eod|end of day|rest of the day|on this day|otd|current date|2day|2nite|2night": 0,
            "tomorrow|tomorrows|tmr|tmrw|tomorow|tommorow|tommorrow|tomm|tmw|2morrow|2moro": 1,
            "this morn|this arvo|this aft|this eve|tdy|2dy|just now|earlier on": 0,
            "tomoz|tmoz|2moz|2mrw|tomo|tomoro|tomorro|tmro|tmrrw": 1,
            "day after tomorrow|day after tmr|day after tmrw|overmorrow": 2,
        }
    ),
}


def _by_phrase() -> dict[str, Tags]:
    tags: defaultdict[str, Tags] = defaultdict(dict)
    for tag, values in _BY_TAG.items():
        for phrase, value in values.items():
            tags[phrase][tag] = value
    return dict(tags)


TAGS = _by_phrase()
PHRASE_STARTS = frozenset(
    phrase.rsplit(" ", cut)[0] for phrase in TAGS for cut in range(1, phrase.count(" ") + 1)
)

_NEVER_ALONE = word_set("COUNT FEW DAY SHORT_UNIT WHICH PART OTHER_COUNT YEAR OLD_YEAR QUARTER")
_COMMON = word_set("this last rest before after good new international the half end current just")

# A text with no digit and none of these words holds no date.
TRIGGERS = word_set("weekend weekends wknd wkend thousand nineteen twenty").union(
    max((word for word in phrase.split() if word not in _COMMON), key=len)
    for tag, phrases in _BY_TAG.items()
    if tag not in _NEVER_ALONE
    for phrase in phrases
)

# Words that put what follows them in time.
PREPOSITIONS = word_set("""
    in on since until till til during by for from through thru before after around about of
    between over starting beginning effective due circa
""")
# Words that can follow a date, where a noun would show that it was a count or a name.
CONNECTIVES = PREPOSITIONS | word_set("""
    i we you he she they it my our the a an and or but so to at with when while because as then
    is was will would works last next this that if too though instead please onwards onward
    im ive ill id were weve there already now right
""")
# Soon after one of these, "6/22" is no fraction.
BEFORE_DATES = word_set("""
    back home fly flying flew flight leave leaving left return returning returned arrive arriving
    arrived depart departing meet meeting met appointment schedule scheduled reschedule booked due
    deadline date dated birthday wedding anniversary born dob
""")
TIMES_OF_DAY = word_set("morning afternoon evening night noon midday early late sometime")
MEASURES = word_set("""
    words tokens rows lines users people items records requests times steps miles km meters metres
    feet ms seconds secs bytes kb mb gb px pixels dollars euros pounds usd eur gbp calories kcal
    characters chars points units pages percent am pm cups cup tsp tbsp inch inches kg lbs bucks
    files samples iterations epochs dimensions employees customers rpm mph stars
""")
