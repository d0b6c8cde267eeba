"""What a memory can be about. Each attribute belongs to one category."""

_BY_CATEGORY = {
    "identity": "name age birthday origin language body belief identifier",
    "home": "residence dwelling rent household fixture",
    "family": "partner child parent sibling relative friend pet",
    "health": "allergy condition injury medication treatment clinician measurement habit sleep "
    "exercise",
    "work": "employer occupation workplace hours pay manager colleague client career",
    "education": "school studies exam teacher",
    "finance": "debt savings spending provider",
    "possession": "vehicle phone computer gear",
    "food": "diet food drink",
    "hobby": "sport team music instrument screen books games craft club pastime",
    "travel": "trip commute destination",
    "schedule": "appointment routine occasion errand deadline",
    "account": "subscription order billing",
    "project": "project stack version infrastructure build convention fault",
    "decision": "decision",
    "instruction": "length tone format reply-language conduct",
    "plan": "goal",
    "opinion": "opinion",
    "other": "other",
}
CATEGORIES = tuple(_BY_CATEGORY)
CATEGORY_OF = {name: category for category, names in _BY_CATEGORY.items() for name in names.split()}
ATTRIBUTES = tuple(CATEGORY_OF)
PEOPLE = frozenset(
    {*_BY_CATEGORY["family"].split(), "manager", "colleague", "client", "clinician", "teacher"}
)
"""Those whose value is a person or an animal."""
VALUE_KINDS = dict.fromkeys(PEOPLE, "person") | {
    "pet": "animal",
    "residence": "place",
    "employer": "organisation",
    "school": "organisation",
}
"""The kind of entity that an attribute's value is, where it is one."""
ONE_VALUED = frozenset(
    {"name", "age", "birthday", "residence", "dwelling", "rent", "partner", "phone", "school"}
    | {"employer", "occupation", "workplace", "hours", "manager", "commute"}
)
"""Those of which a person has one value at a time."""
BEGUN_BY_EVENTS = ("residence", "employer", "allergy", "condition")
"""A move or a diagnosis gives these a value, though it is told as something that happened."""
PERSONAL_CATEGORIES = frozenset(
    {"identity", "health", "family", "hobby", "food", "home", "education", "finance", "travel"}
)
