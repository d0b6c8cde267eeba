"""Quoting what people wrote."""

GAP = "[…]"
"""Stands where forgotten text was."""


def clip(text: str, size: int) -> str:
    """The text on one line, cut at a word if it is longer than `size`."""
    line = " ".join(text[: size * 4].split())
    if len(line) <= size:
        return line
    cut = line.rfind(" ", size // 2, size)
    return line[: cut if cut > 0 else size - 1].rstrip(",;:") + "…"


def capitalised(text: str) -> str:
    """With a capital first letter, unless the first word is an identifier such as `iOS`."""
    first = text.partition(" ")[0].rstrip(",:.?!").replace("'", "")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
