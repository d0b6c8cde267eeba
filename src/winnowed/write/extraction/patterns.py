"""What prepares a text for the patterns of this package, and saves running them."""


def straighten(text: str) -> str:
    """Make typographic apostrophes and quotes plain, leaving every offset as it was."""
    if text.isascii():
        return text
    for fancy, plain in ("\u2019'", "\u2018'", '\u201c"', '\u201d"', '\u201e"', "\u00a0 "):
        text = text.replace(fancy, plain)
    return text


def hints(words: str) -> tuple[str, ...]:
    """Space-separated pieces of text for `mentions`; `~` is a space inside one."""
    return tuple(word.replace("~", " ") for word in words.split())


def mentions(text: str, pieces: tuple[str, ...]) -> bool:
    """Whether any piece is in the text. Far quicker than the pattern that it guards."""
    return any(map(text.lower().__contains__, pieces))
