"""Named days. Where countries differ, these are the US ones."""

from collections.abc import Callable
from datetime import date, timedelta

from dateutil.easter import easter

from winnowed.text.dates.days import weekday_from
from winnowed.text.dates.lunar import diwali, hanukkah, islamic_day, lunar_new_year, passover

Holiday = Callable[[int], date]
_MONDAY, _TUESDAY, _THURSDAY, _FRIDAY, _SUNDAY = 0, 1, 3, 4, 6


def _fixed(month: int, day: int) -> Holiday:
    return lambda year: date(year, month, day)


def _first(weekday: int, month: int, from_day: int) -> Holiday:
    return lambda year: weekday_from(date(year, month, from_day), weekday)


def _from_easter(days: int) -> Holiday:
    return lambda year: easter(year) + timedelta(days=days)


def _from_passover(days: int) -> Holiday:
    return lambda year: passover(year) + timedelta(days=days)


def _islamic(month: int, day: int) -> Holiday:
    return lambda year: islamic_day(year, month, day)


# Names are written without apostrophes or full stops; "|" separates names of the same day.
HOLIDAYS: dict[str, Holiday] = {
    "new year|new years|new years day|new year day": _fixed(1, 1),
    "epiphany day|three kings day": _fixed(1, 6),
    "inauguration day": _fixed(1, 20),
    "australia day": _fixed(1, 26),
    "groundhog day": _fixed(2, 2),
    "valentines|valentines day|valentine day|st valentines day": _fixed(2, 14),
    "womens day|international womens day": _fixed(3, 8),
    "st patricks day|saint patricks day|st paddys day|st patricks|saint patrick": _fixed(3, 17),
    "april fools|april fools day": _fixed(4, 1),
    "earth day": _fixed(4, 22),
    "st georges day|saint georges day": _fixed(4, 23),
    "anzac day": _fixed(4, 25),
    "may day|workers day|international workers day": _fixed(5, 1),
    "cinco de mayo": _fixed(5, 5),
    "childrens day|international childrens day": _fixed(6, 1),
    "flag day": _fixed(6, 14),
    "juneteenth|emancipation day|freedom day|jubilee day": _fixed(6, 19),
    "canada day": _fixed(7, 1),
    "independence day": _fixed(7, 4),
    "bastille day": _fixed(7, 14),
    "halloween|halloween day|all hallows eve": _fixed(10, 31),
    "all saints day": _fixed(11, 1),
    "all souls day|day of the dead": _fixed(11, 2),
    "bonfire night|guy fawkes night|guy fawkes day": _fixed(11, 5),
    "veterans day|remembrance day|armistice day|singles day": _fixed(11, 11),
    "christmas eve|xmas eve": _fixed(12, 24),
    "christmas|christmas day|xmas": _fixed(12, 25),
    "boxing day": _fixed(12, 26),
    "new years eve|new year eve|nye|hogmanay": _fixed(12, 31),
    "mlk day|martin luther king day|martin luther king jr day": _first(_MONDAY, 1, 15),
    "presidents day|washingtons birthday": _first(_MONDAY, 2, 15),
    "arbor day": _first(_FRIDAY, 4, 24),
    "mothers day": _first(_SUNDAY, 5, 8),
    "memorial day": _first(_MONDAY, 5, 25),
    "fathers day": _first(_SUNDAY, 6, 15),
    "labor day|labour day": _first(_MONDAY, 9, 1),
    "columbus day|indigenous peoples day": _first(_MONDAY, 10, 8),
    "election day": _first(_TUESDAY, 11, 2),
    "thanksgiving|thanksgiving day|thanks giving|thanks giving day": _first(_THURSDAY, 11, 22),
    "black friday": _first(_FRIDAY, 11, 23),
    "cyber monday": _first(_MONDAY, 11, 26),
    "mardi gras|shrove tuesday|pancake day": _from_easter(-47),
    "ash wednesday": _from_easter(-46),
    "palm sunday": _from_easter(-7),
    "maundy thursday|holy thursday": _from_easter(-3),
    "good friday": _from_easter(-2),
    "holy saturday|easter saturday": _from_easter(-1),
    "easter|easter sunday|easter day": _from_easter(0),
    "easter monday": _from_easter(1),
    "ascension day": _from_easter(39),
    "pentecost|whit sunday|whitsun": _from_easter(49),
    "whit monday": _from_easter(50),
    "trinity sunday": _from_easter(56),
    "purim": _from_passover(-30),
    "passover|pesach": _from_passover(0),
    "rosh hashanah|rosh hashana": _from_passover(163),
    "yom kippur": _from_passover(172),
    "hanukkah|chanukah|hanukah": hanukkah,
    "chinese new year|lunar new year|spring festival|seollal": lunar_new_year,
    "diwali|deepavali": diwali,
    "islamic new year": _islamic(1, 1),
    "start of ramadan|first day of ramadan": _islamic(9, 1),
    "eid|eid al fitr|eid ul fitr|eid el fitr": _islamic(10, 1),
    "eid al adha|eid ul adha|eid el adha": _islamic(12, 10),
}
