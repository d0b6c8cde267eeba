"""What statements are about, and whether that holds one value at a time."""

from enum import StrEnum

from winnowed.write.reconcile.claims.vocabulary import words


class Holds(StrEnum):
    ONE = "one"
    """One value for a person or project: a residence, an employer."""
    ONE_EACH = "one each"
    """One value for each thing that the statement names: a deadline, a port."""
    MANY = "many"
    NONE = "none"
    """It says nothing of the present: an event, the past, an intention."""


# Each attribute, with the words that name it and so are no part of its value.
_TABLE = {
    Holds.ONE: {
        "residence": "live home house flat place city town rent move",
        "employer": "work job company",
        "job": "job work make",
        "position": "job work",
        "manager": "manager",
        "salary": "salary pay make yearly",
        "rent": "rent pay monthly",
        "vehicle": "car drive",
        "commute": "commute work take ride office",
        "age": "age old",
        "birthday": "birthday born birth date",
        "partner": "partner relationship name wife husband spouse married dating engaged fiance "
        "girlfriend boyfriend",
        "children": "child mother father parent",
        "diet": "diet eat follow",
        "weight": "weigh",
        "height": "tall",
        "phone": "phone use",
        "computer": "laptop computer machine use",
        "timezone": "timezone time",
        "pronouns": "pronoun use",
        "school": "study student school attend go university major degree",
        "subscription": "plan subscription subscribe tier account membership",
        "payment": "pay payment method charge",
        "channel": "contact reach prefer way best",
        "team": "team work department",
        "work_mode": "work",
        "editor": "editor ide use code write edit",
        "os": "os operating system run use user",
        "database": "database use store data storage run",
        "hosting": "host deploy run cloud provider",
        "tests": "test runner framework use write run",
        "packages": "package-manager package manage dependency install use",
        "ci": "ci run use pipeline",
        "indent": "indent use prefer",
        "reply_length": "answer keep prefer like want give make",
        "reply_language": "answer write speak talk want prefer language use",
        "reply_tone": "tone answer keep use prefer register",
        "reply_format": "format answer use give like prefer point list",
        "units": "unit use system prefer give show measurement",
    },
    Holds.ONE_EACH: {
        "origin": "born birthplace come originally hometown",
        "address": "address live",
        "name": "name",
        "size": "size wear",
        "contact": "reach",
        "provider": "provider supplier",
        "role": "see",
        "favourite": "favourite like best",
        "setting": "set",
        "schedule": "start time date deadline schedule book",
        "location": "keep live locate",
        "version": "version use run pin",
        "framework": "framework build use",
        "language_code": "write language code program",
        "goal": "goal aim target",
        "amount": "far altogether",
    },
    Holds.MANY: {
        "allergy": "allergic give",
        "condition": "condition",
        "medication": "take dose medication prescribe",
        "habit": "go",
        "taste": "like prefer",
        "hobby": "hobby play member belong",
        "language": "speak learn study",
        "nationality": "citizen citizenship",
        "pet": "pet name owner",
        "possession": "owner",
        "family": "name",
        "tool": "use",
        "rule": "use",
        "other": "",
    },
    Holds.NONE: {"event": "", "past": "", "intention": ""},
}

HOLDS = {name: holds for holds, names in _TABLE.items() for name in names}
NAMING_WORDS = {name: words for names in _TABLE.values() for name, words in names.items()}
ATTRIBUTES = tuple(HOLDS)

# "I'm a nurse at Mercy" gives a job and an employer, and a change of either replaces it.
INCLUDES = {"position": ("job", "employer")}

# What a person is and likes, as opposed to how one project is set up.
PERSONAL = words("personal_attribute")
