"""Text that the speaker introduces as someone else's, or as material to work on."""

from collections.abc import Iterator

from winnowed.text.patterns import LazyPattern, any_of

_MATERIAL = any_of(
    """e-?mail mail letter message text sms dm note post tweet thread comment review article essay
    paragraph passage excerpt extract chapter opening scene story poem verse lyrics? song script
    monologue dialogue speech toast draft sentence line quote transcript bio blurb caption ad advert
    listing template sample example prompt snippet document doc page abstract report testimonial
    ticket complaint voicemail entry statement persona character backstory output log error response
    reply question exercise problem riddle copy content cv resume minutes memo fixture readme"""
)
_TEXT_WORK = any_of(
    """translat\\w+ proof-?read\\w* re-?writ\\w+ re-?phrase reword paraphrase summari[sz]e tl;?dr
    edit
    polish shorten simplify critique grammar spelling typos? punctuat\\w+ classify analy[sz]e grade
    label categori[sz]e annotate tag solve transcribe convert extract format tidy improve expand
    continue respond reply check correct~th\\w+
    fix~th\\w+ make~th\\w+ turn~th\\w+ how~do~(?:you|i)~say repeat"""
)
_REPORTED = any_of(
    """says said wrote writes reads sent texted posted replied emailed messaged forward\\w* fwd
    pasted
    pasting copied received goes"""
)
_INTRODUCES = LazyPattern(
    rf"""\b(?:{_TEXT_WORK}|{_REPORTED})\b
    | \b(?:here(?:'?s|\ is|\ are)|this|these|below|following|attached|from|got|found)\b
      .{{0,60}}\b{_MATERIAL}s?\b
    | ^\W*(?:\w+\ ){{0,2}}{_MATERIAL}s?(?:\ \d+)?\W*$ | \b{_MATERIAL}s?\ (?:from|by|below)\b
      | \bfrom\ (?:my\ \w+|(?-i:[A-Z])\w+)\W*$"""
)
_ABOUT_SELF = LazyPattern(
    r"""\babout\ (?:me|myself|us)\b | \bnote\ to\ self | \b(?:side|quick|one)\ note\b | ^\W*note\W*$
    | \b(?:i|we)(?:'ve|\ have)?\ (?:said|wrote)\b | \b(?:always|never|remember|from\ now\ on)\b
    | \bquick\ question | ^\W*(?:the\ |one\ |my\ )?(?:problem|question)\W*$ | \bthat\ said\b
    | ^\W*(?:current|new|latest|user|actual)\ (?:user\ )?(?:message|question)\W*$
      | \bfor\ example\b | \btypo\W*$ | \bmy\ (?:doctor|gp|vet|dentist|boss|manager)\ said\b"""
)
_RECALLED = LazyPattern(
    r"""\b(?:retrieved|recalled|stored|saved|relevant|known|remembered|long-term|injected|prior)\b
      .{0,40}\b(?:memor\w+|context|facts?|notes|information|user|preferences)\b
    | \b(?:memor(?:y|ies)|context|facts|notes|summary|history)\b.{0,40}
      \b(?:retrieved|recalled|loaded|user|(?:earlier|previous|past|prior|last)\ (?:conv|sess|chat))
    | \b(?:previous|earlier|prior|past)\ (?:conversation|session|chat)s?\b
    | \b(?:about\ (?:the|this)\ user|user\ (?:profile|facts|memor\w+|preferences|context|info\w*))
    | \b(?:you|we|i)\ (?:know|remember)\ about\ | ^\W*(?:memory|memories)\b[^.]{0,30}$
    | \b(?:conversation|chat)\ (?:summary|history|so\ far)"""
)
_BRIEF = LazyPattern(
    r"""^\W*(?:[\w.-]+\ ){0,2}(?:hook|subagent|sub-agent|orchestrator|system|automated|scheduled
      |cron|heartbeat|agent)
    \ (?:feedback|output|brief|task|instructions?|prompt|message|notice|reminder|run|error)\W*$"""
)
_COLON = LazyPattern(r"(?m):(?:[\ *]*$|\ +(?=\S))|^(?:\#{1,4}\ |\[|={2,}|-{3,}\ ?\w)[^\n]{3,80}$")
_SENTENCE_BREAK = LazyPattern(r"[.!?]\s+")
_BLANK_LINE = LazyPattern(r"\n[\ \t\r]*\n")
_CONTENT = LazyPattern(r"\S")
_DELIMITER = LazyPattern(r""" \"\"\" | ''' | -{3,} | " """)
_LIST = LazyPattern(r"(?:[\ \t]*(?:[-*•]|\d{1,3}[.)])\ [^\n]*(?:\n|$))+")
_OWN_VOICE_AGAIN = LazyPattern(
    r"""\W*(?:anyway|btw|by\ the\ way|for\ (?:context|reference|the\ record|background)|fyi|context
    |as\ for\ me|for\ my\ part|personally|unrelated|separately|me,|(?:that|this)(?:'s|\ is|\ was)[ ]
      (?:from|not|h))\b
    | .{0,300}\b(?:(?:how|what)\ (?:should|do|can)\ i|(?:can|could)\ you\ (?:help|draft|write|make)
      |help\ me|draft\ a|the\ above|reply|respond|thoughts\?|what\ do\ you\ think)"""
)
_RESUMES_ON_THE_LINE = LazyPattern(
    r"""(?<=:\ )[^\n]{5,400}?[.!?]\ (?=(?:btw|by\ the\ way|for\ context|anyway)\b
    |(?:\w+\ ){1,2}(?:it|this|that)(?:\ for\ me|,?\ please)?[.?](?<!\ love\ it.)
      (?<!\ like\ it.)\ (?-i:I|My|We|Our)\b)"""
)
_MAIL_HEADER = LazyPattern(
    r"""(?m)^(?:-{2,}\ ?(?:forwarded|original)\ message|begin\ forwarded|on\ .{5,80}\ wrote:
    |(?:from|subject|fwd?):\ [^\n]{1,200}\n(?:to|sent|date|subject|from):
      |dear\ [\w.\ ]{2,40},\s*$)"""
)
_LOOK_BACK = 200


def introduced_blocks(text: str) -> Iterator[tuple[int, int, bool]]:
    """Yield the start and end of each pasted block, and whether it is recalled memory."""
    mail = _MAIL_HEADER.compiled.search(text) if "\n" in text else None
    limit = mail.start() if mail else len(text)
    position = 0
    while mark := _COLON.compiled.search(text, position, limit):
        floor = max(position, mark.start() - _LOOK_BACK)
        line_start = max(floor, text.rfind("\n", floor, mark.start()) + 1)
        line = text[line_start : mark.end()]
        introduction = _SENTENCE_BREAK.compiled.split(line)[-1]
        content = _CONTENT.compiled.search(text, mark.end())
        position = mark.end()
        if not content:
            break
        on_new_line = "\n" in text[mark.end() : content.start()]
        if _RECALLED.compiled.search(line if on_new_line else introduction):
            position = _end_of_recalled(text, content.start(), on_new_line)
            yield line_start if on_new_line else mark.end() - len(introduction), position, True
        elif on_new_line and _BRIEF.compiled.search(line):
            position = _end_of_paragraph(text, content.start())
            yield line_start, position, False
        elif (
            mark[0][0] == ":"
            and _INTRODUCES.compiled.search(introduction)
            and not _ABOUT_SELF.compiled.search(introduction)
        ):
            position = _end_of_paste(text, content.start())
            yield content.start(), position, False
    if mail and position <= limit:
        yield limit, _end_of_paste(text, limit + 3), False


def _end_of_recalled(text: str, start: int, on_new_line: bool) -> int:
    if items := _LIST.compiled.match(text, start):
        return items.end()
    if not on_new_line and (line_end := text.find("\n", start)) >= 0:
        return line_end
    return _end_of_paragraph(text, start)


def _end_of_paragraph(text: str, start: int) -> int:
    gap = _BLANK_LINE.compiled.search(text, start)
    return gap.start() if gap else len(text)


def _end_of_paste(text: str, start: int) -> int:
    """A paste runs to its closing delimiter, or else until the speaker plainly resumes."""
    if opener := _DELIMITER.compiled.match(text, start):
        closer = text.find(opener[0], opener.end())
        if closer >= 0:
            return closer + len(opener[0])
    if line := _RESUMES_ON_THE_LINE.compiled.match(text, start):
        return line.end()
    last_gap = text.rfind("\n\n", start)
    if last_gap > start and _OWN_VOICE_AGAIN.compiled.match(text, last_gap):
        return last_gap
    return len(text)
