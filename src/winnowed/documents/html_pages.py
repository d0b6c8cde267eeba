"""The readable text of an HTML page, under its headings."""

import re
from html.parser import HTMLParser

from winnowed.documents.sections import Outline, Section
from winnowed.text.patterns import word_set

_UNREAD = word_set("script style noscript template svg nav iframe select button")
_VOID = word_set("area base br col embed hr img input link meta source track wbr")
_MAY_STAY_OPEN = word_set("p li dt dd tr td th option")
_HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
_BREAKS = {
    **dict.fromkeys(word_set("p div section article ul ol dl table blockquote pre hr"), "\n\n"),
    **dict.fromkeys(word_set("br li tr dt dd header footer main aside figcaption"), "\n"),
}


def html_sections(text: str) -> tuple[str, list[Section]]:
    """A page's title and sections, without scripts, navigation or hidden elements."""
    reader = _Reader()
    # `close` is quadratic on unclosed tags in older Pythons. A last tag flushes the text as well.
    reader.feed(text + "<br>")
    reader.outline.text(reader.take())
    return reader.title, reader.outline.close()


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.outline, self.title = Outline(), ""
        self._text: list[str] = []
        self._skipping, self._depth = "", 0
        self._preformatted = False

    def take(self) -> str:
        text, self._text = "".join(self._text), []
        lines = (line.removeprefix(" | ").rstrip() for line in text.split("\n"))
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._skipping and tag == self._skipping and tag in _MAY_STAY_OPEN:
            self._skipping = ""
        if self._skipping:
            self._depth += tag == self._skipping
        elif tag not in _VOID and (tag in _UNREAD or _is_hidden(dict(attrs))):
            self._skipping, self._depth = tag, 1
        elif tag in _HEADINGS or tag == "title":
            self.outline.text(self.take())
        elif tag in ("td", "th"):
            self._text.append(" | ")
        else:
            self._preformatted |= tag == "pre"
            self._text.append(_BREAKS.get(tag, "") + ("- " if tag == "li" else ""))

    def handle_endtag(self, tag: str) -> None:
        if self._skipping:
            self._depth -= tag == self._skipping
            self._skipping = self._skipping if self._depth else ""
        elif tag in _HEADINGS:
            self.outline.heading(int(tag[1]), " ".join(self.take().split()).rstrip("¶# "))
        elif tag == "title":
            self.title = self.take()
        elif _BREAKS.get(tag) == "\n\n":
            self._preformatted &= tag != "pre"
            self._text.append("\n\n")

    def handle_data(self, data: str) -> None:
        if not self._skipping:
            self._text.append(data if self._preformatted else re.sub(r"\s+", " ", data))


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    return "hidden" in attributes or "display:none" in (attributes.get("style") or "").replace(
        " ", ""
    )
