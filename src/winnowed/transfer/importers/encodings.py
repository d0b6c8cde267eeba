"""Which encoding a file is in. Spreadsheets and Notepad do not always save UTF-8."""

import codecs
from typing import IO

UTF_8 = "utf-8-sig"
_MARKS = {codecs.BOM_UTF8: UTF_8, codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_WESTERN = "cp1252"
_WINDOWS = [_WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"]
_EAST_ASIAN = ["cp932", "gb18030", "cp949", "cp950"]
_CHUNK = 1 << 16


def encoding_of(stream: IO[bytes], *, may_guess: bool) -> str:
    """UTF-8, unless a mark or the first bytes beyond ASCII show otherwise."""
    chunk = stream.read(_CHUNK)
    if marked := next((name for mark, name in _MARKS.items() if chunk.startswith(mark)), None):
        return marked
    while may_guess and chunk and chunk.isascii():
        chunk = stream.read(_CHUNK)
    # A UTF-8 file with a damaged byte has whole characters too.
    decoded = codecs.getincrementaldecoder("utf-8")("replace").decode(chunk)
    broken = decoded.count("\ufffd")
    if (
        not may_guess
        or broken <= sum(not char.isascii() for char in decoded) - 2 * broken
        or not broken
    ):
        return UTF_8
    from charset_normalizer import from_bytes

    matches = list(
        from_bytes(chunk.rpartition(b"\n")[0] or chunk, cp_isolation=_WINDOWS + _EAST_ASIAN)
    )
    # A few accents fit many code pages equally well.
    best = [match for match in matches if match.chaos <= matches[0].chaos]
    if any(_WESTERN in match.could_be_from_charset for match in best):
        return _WESTERN
    return best[0].encoding if best else UTF_8
