"""Words that are known to tell a time, put into English for the grammar.

Only what the reader has marked comes here, so "morgen", "hier" and "segunda" can mean nothing else.
"""

import re
from functools import cache

from winnowed.text.dates import languages
from winnowed.text.terms import fold, is_unspaced

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = {
    "monday": "montag|lunes|lundi|segunda|segunda feira|月曜",
    "tuesday": "dienstag|martes|mardi|terça|terça feira|火曜",
    "wednesday": "mittwoch|miércoles|mercredi|quarta|quarta feira|水曜",
    "thursday": "donnerstag|jueves|jeudi|quinta|quinta feira|木曜",
    "friday": "freitag|viernes|vendredi|sexta|sexta feira|金曜",
    "saturday": "samstag|sonnabend|sábado|samedi|土曜",
    "sunday": "sonntag|domingo|dimanche|日曜",
}
# By the part that a word plays. A word that plays two, as 先月 does, is listed under both.
_WORDS = {
    "day": {
        "the day before yesterday": "vorgestern|anteayer|antes de ayer|antier|avant hier"
        "|anteontem|前天|前日|一昨日|おととい",
        "yesterday": "gestern|ayer|anoche|hier|ontem|昨天|昨晚|昨日|昨夜|きのう",
        "today": "heute|hoy|esta mañana|aujourd hui|ce matin|ce soir|hoje|今天|今早|今晚|今日"
        "|今朝|本日",
        "tomorrow": "morgen|mañana|demain|amanhã|明天|明日|あした",
        "the day after tomorrow": "übermorgen|pasado mañana|après demain|depois de amanhã|后天"
        "|後天|明後日|あさって",
        "in 2 weeks": "übernächste|下下周|再来週",
        "2 weeks ago": "vorletzte|上上周|先々週",
        "christmas": "weihnachten|navidad|noël|natal|圣诞|聖誕|クリスマス",
        "easter": "ostern|pascua|pâques|páscoa",
    },
    "which": {
        "last": "letzte|letzten|letztem|letzter|letztes|vorige|vorigen|vergangene|vergangenen"
        "|pasado|pasada"
        "|dernier|dernière|passé|passée|passado|passada|上|先週|先月|去年|昨年",
        "this": "diese|diesen|diesem|dieser|dieses|este|esta|ce|cette|neste|nesta|esse|essa|这"
        "|這|本|今週|今月|今年",
        "next": "nächste|nächsten|nächstem|nächster|nächstes|kommende|kommenden|próximo|próxima"
        "|que viene"
        "|prochain|prochaine|que vem|下|来週|来月|来年|明年",
    },
    "part": {
        "early": "anfang|monatsanfang|principios|début|início|começo|初|上旬",
        "mid": "mitte|mediados|mi|meados|中旬",
        "end of": "ende|monatsende|finales|fin|fim|final|底|末|下旬",
    },
    "unit": {
        "day": "tag|tagen|un día|días|jour|jours|天|日前|日後",
        "weekend": "wochenende|finde|fin de semana|week end|weekend|fim de semana|周末|週末",
        "week": "woche|wochen|semana|semanas|semaine|semaines|周|週|星期|礼拜|禮拜|先週|今週|来週",
        "month": "monat|monaten|monatsanfang|monatsende|mes|meses|mois|月|先月|今月|来月",
        "year": "jahr|jahren|año|años|an|ans|année|ano|anos|年|去年|昨年|今年|来年|明年",
    },
    "ago": {"ago": "vor|hace|il y a|y a|há|faz|atrás|前"},
}
_HAN_DIGITS = "一二三四五六七八九"
_HAN_NUMBER = re.compile(f"([二三]?十)?([{_HAN_DIGITS}两兩])|([二三]?十)")
_HAN_WEEKDAY = re.compile("(?:周|週|星期|礼拜|禮拜)([一二三四五六日天])")
_HAN_DATE = re.compile(r"(?<![\d个個ヶか])(\d\d?) ?月 ?(\d\d?)?")


def in_english(time: str, *, is_past: bool) -> str | None:
    """None if it holds too few words that are known."""
    found = _parts(time)
    number, which = found.get("number"), found.get("which", "")
    # In "Monday morning", the word for the morning is also that for tomorrow.
    if (named := found.get("day")) and "weekday" not in found:
        return named
    if month := found.get("month"):
        return " ".join(filter(None, (number or found.get("part"), month, found.get("year"))))
    if weekday := found.get("weekday"):
        return (
            f"{weekday} {which} week" if which and "unit" in found else f"{which} {weekday}".strip()
        )
    if unit := found.get("unit"):
        if number:
            return f"{number} {unit}s ago" if is_past or "ago" in found else f"in {number} {unit}s"
        return " ".join(
            filter(
                None,
                (
                    found.get("part"),
                    which or ("last" if is_past and unit == "weekend" else "this"),
                    unit,
                ),
            )
        )
    return f"the {number}th" if number and "ago" not in found else found.get("year")


def _parts(time: str) -> dict[str, str]:
    found, text = dict[str, str](), fold(time)
    if weekday := _HAN_WEEKDAY.search(text):
        found["weekday"] = list(_WEEKDAYS)[min("一二三四五六日天".index(weekday[1]), 6)]
        text = text[: weekday.start(1)] + text[weekday.end(1) :]
    text = " ".join(
        re.findall(r"\d+|[^\W\d]+", _HAN_NUMBER.sub(_figure, text.replace("一昨日", "前天")))
    )
    if (date := _HAN_DATE.search(text)) and 1 <= int(date[1]) <= 12:
        found["month"] = _MONTHS.split()[int(date[1]) - 1]
        text = f"{text[: date.start()]} {date[2] or ''} {text[date.end() :]}"
    pattern, meanings = _glossary()
    for word in pattern.findall(text):
        if word.isdigit():
            found.setdefault("year" if len(word) == 4 else "number", word)
        for part, english in meanings.get(word, ()):
            found.setdefault(part, english)
    return found


def _figure(number: re.Match[str]) -> str:
    tens, ones = number[1] or number[3] or "", number[2] or ""
    count = _HAN_DIGITS.index(tens[0]) + 1 if len(tens) > 1 else len(tens)
    return str(10 * count + (_HAN_DIGITS.find(ones) + 1 or 2 if ones else 0))


@cache
def _glossary() -> tuple[re.Pattern[str], dict[str, list[tuple[str, str]]]]:
    months = ("|".join(each.split()) for each in languages.MONTHS.split("|"))
    tables = _WORDS | {
        "weekday": _WEEKDAYS,
        "month": dict(zip(_MONTHS.split(), months, strict=True)),
        "number": {f"{count:.0f}": words for words, count in languages.COUNTS.items()}
        | {"1": "einem|einer|un|una|une|um|uma|ersten|primero|premier|primeiro"},
    }
    meanings: dict[str, list[tuple[str, str]]] = {}
    for part, table in tables.items():
        for english, words in table.items():
            for word in [*words.split("|"), *[english] * (part == "month")]:
                meanings.setdefault(fold(word), []).append((part, english))
    longest_first = sorted(meanings, key=len, reverse=True)
    choices = (word if is_unspaced(word) else rf"\b{word}\b" for word in longest_first)
    return re.compile("|".join([*choices, r"\d+"])), meanings
