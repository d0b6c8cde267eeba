"""Words for what one person, or animal, is to another."""

from winnowed.text.terms import fold

# Each line starts with the name of the relation, and goes on with other words for it.
_PEOPLE = """
mother mom mum mama mommy mummy mutter madre mere мама мать
father dad papa daddy vater padre pere папа отец
parent folks
wife missus frau ehefrau esposa mujer femme epouse жена
husband hubby mann ehemann marido esposo муж
spouse
partner
girlfriend gf novia copine
boyfriend bf novio copain
fiance fiancee
ex
son sohn hijo fils сын
daughter tochter hija fille дочь
child kid children
baby
toddler
sister sis schwester hermana soeur сестра
brother bro bruder hermano frere брат
sibling
twin
grandmother grandma granny gran nana oma abuela
grandfather grandpa grandad granddad opa abuelo
grandparent
grandson
granddaughter
grandchild grandkid grandchildren
aunt auntie tante tia
uncle onkel tio oncle
cousin
niece
nephew
mother-in-law
father-in-law
sister-in-law
brother-in-law
son-in-law
daughter-in-law
stepmother stepmom stepmum
stepfather stepdad
stepson
stepdaughter
godmother
godfather
godson
goddaughter
friend pal buddy mate bestie freund freundin amigo amiga ami amie
flatmate roommate housemate roomie
neighbour neighbor
colleague coworker co-worker teammate
manager boss supervisor
assistant secretary
cofounder co-founder
mentor
mentee
intern
client customer
student pupil
teacher tutor
advisor adviser
coach trainer
doctor gp physician
dentist
therapist counsellor counselor
physiotherapist physio
psychiatrist
cardiologist
vet veterinarian
lawyer solicitor attorney
accountant
landlord landlady
tenant
nanny babysitter
ceo
cto
cfo
coo
"""
_ANIMALS = """
dog puppy pup hund perro chien
cat kitten kitty katze gato
pet
rabbit bunny
horse pony
parrot
hamster
tortoise
turtle
snake
"""


def _by_word(table: str) -> dict[str, str]:
    lines = [line.split() for line in table.strip().splitlines()]
    return {word: words[0] for words in lines for word in words}


ROLES = _by_word(_PEOPLE) | _by_word(_ANIMALS)
ROLE_WORDS = frozenset(ROLES)
ANIMALS = frozenset(_by_word(_ANIMALS).values())


# Roles that one being may well have together, or one after the other.
_CIRCLES = [
    frozenset(line.split())
    for line in """
    wife husband spouse partner girlfriend boyfriend fiance ex friend flatmate
    mother parent stepmother
    father parent stepfather
    son child baby toddler stepson student
    daughter child baby toddler stepdaughter student
    sister sibling twin flatmate
    brother sibling twin flatmate
    grandmother grandparent
    grandfather grandparent
    grandson grandchild baby toddler
    granddaughter grandchild baby toddler
    colleague manager assistant cofounder mentor mentee intern advisor ceo cto cfo coo friend
    friend flatmate neighbour godmother godfather
    neighbour landlord tenant
    teacher advisor coach mentor
    doctor psychiatrist cardiologist therapist physiotherapist
    """.strip().splitlines()
]


def may_share_bearer(one: str, other: str) -> bool:
    """A girlfriend may become a wife, but a sister and a manager are taken to be two people."""
    pair = {one, other}
    is_pet = "pet" in pair and pair <= ANIMALS
    return one == other or is_pet or any(pair <= circle for circle in _CIRCLES)


def role_of(word: str) -> str | None:
    """The relation that a word names: "manager" for "boss", "Bosses" or "boss's"."""
    bare = fold(word).removesuffix("'s").removesuffix("’s")
    plurals = (bare.removesuffix("s"), bare.removesuffix("es"))
    return next((ROLES[form] for form in (bare, *plurals) if form in ROLES), None)
