"""States that outlast a turn: a role-play, a story, or a paste announced for the next turn."""

from winnowed.text.patterns import LazyPattern
from winnowed.write.extraction.patterns import hints, mentions, straighten
from winnowed.write.extraction.reading import Reading

_STARTS_PLAY = LazyPattern(
    r"""\b(?:let'?s|let\ us|can\ we|could\ we|shall\ we|wanna|want\ to|like\ to|time\ (?:to|for)
      |we're\ going\ to)
      \ (?:\w+\ ){0,3}?(?:role[\ -]?play|rp\b|pretend|rehearse|improv|act\ out|mock\ \w+
      |make[\ -]believe
        |play\ (?:an?\ |some\ )?(?:[\w-]+\ ){0,2}(?:game(?=\ (?:where|in\ which))|scene|d&d|dnd
      |adventure|rpg)|text\ adventure)
    | (?:^|[.!:,]\ )(?:(?:now|ok|okay|please|just)\ )?(?:role[\ -]?play|pretend)\b
      (?!\ (?:that\ )?(?:you|to\ be|as\ an?)\b)
    | \b(?:i(?:'ll|\ will|'m\ going\ to|'m\ gonna)|let\ me)\ (?:pretend|role[\ -]?play|act\ as
      |(?:speak|answer|write|talk)\ as\b
        |play\ (?:as\b|the\ (?:role|part))|be\ playing\ (?:as|the\ (?:role|part)))
    | \byou(?:'re|\ are|'ll\ be|\ will\ be|\ be|\ play|'ll\ play|\ can\ be)[ ]
      (?:the|an?|my)\ [^.!?]{2,60}[.,;]?\ (?:and\ )?
        i(?:(?:'ll|\ will)\ (?:be|play)\ |\ play\ |(?:'m|\ am)\ (?:the|your|playing)\ )
    | \bi(?:'ll\ be|\ will\ be|'ll\ play|\ will\ play|'m\ playing
      |(?:'m|\ am)(?=\ (?:the|an?|your)\ ))\ [^.!?]{2,60}(?:[.,;]|\ and)[ ]
        you(?:(?:'ll\ be|\ will\ be|'re|\ are)(?=\ (?:the|my)\ (?!best|only|first|expert))
      |\ be|\ play|'ll\ play)\b
    | \b(?:pretend|imagine|role[\ -]?play)\ (?:that\ )?you(?:'re|\ are)\ [^.!?]{2,60}\ and\ i
      (?:'m|\ am)\b
    | \b(?:stay|staying|remain|answer|speaking|back)\ in\ character\b | ^\W*in\ character\b
    | \b(?:be|you're|you\ are|act\ as)\ (?:my|the|our|a)\ (?:dungeon\ master|game\ master|dm|gm)\b
    | \bfor\ (?:this|the)\ (?:game|scene|role[\ -]?play|story|simulation),?\ i(?:'m|\ am)\b"""
)
_ENDS_PLAY = LazyPattern(
    r"""\b(?:out\ of\ (?:character|role|the\ (?:game|story|scene))|ooc|break(?:ing)?\ character|irl
    |in\ (?:real\ life|reality|the\ real\ world)|back\ to\ (?:reality|real|normal|work|being
      |the\ real|me\b|myself)
    |real\ (?:me|talk|question|life)|for\ real|(?:the\ )?actual\ me|as\ myself
      |seriously(?:\ though|,)
    |(?:end|stop|quit|drop|enough|finish\w*|done|pause|leave)[ ]
      (?:(?:of|with|the|this|that|our)\ ){0,2}
      (?:role[\ -]?play\w*|rp|game|scene|act|acting|story|pretend\w*|playing|character|rehears\w+
      |practi[cs]\w+|interview|exercise|simulation)
    |(?:game|scene|role[\ -]?play|story|rehearsal|practice)(?:'s|\ is)?\ (?:over|aside|done)
      |that\ was\ fun
    |let'?s\ (?:stop|end|wrap)|(?:new|different|change\ of)\ (?:topic|subject)|unrelated)\b"""
)
_PLAY_HINTS = hints(
    """play pretend imagine rehears improv~ act~ mock character master adventure ~rp ~dm ~gm l~be~
    you~be you're~ you~are~ me~speak l~speak~as for~this~ for~the~game for~the~scene make-bel
    make~bel l~answer~as"""
)
_FICTION_HINTS = ("writ", "continu", "creat", "tell me", "describe", "generate", "make up", "world")
_ANNOUNCES_PASTE = LazyPattern(
    r"""\b(?:i(?:'ll|\ will|'m\ going\ to|'m\ gonna|'m\ about\ to)|let\ me)\ (?:now\ )?
      (?:paste|forward|dictate)\b
    | \b(?:next|following)\ message\ (?:is|will\ be)\ (?:from|an?|the|my)\b"""
)
_INVITES_PASTE = LazyPattern(
    r"""\bpaste\b | \b(?:send|share|show)\ (?:me\ |over\ )?(?:the|your|his|her|their)[ ]
      (?:text|draft|e-?mail|letter|message|essay|passage|story|paragraph)"""
)
_FICTION = LazyPattern(
    r"""\b(?:write|continue|create|rewrite|tell\ me|describe|generate|make\ up)\ (?:[\w'-]+\ ){0,5}
    (?:story|scene|chapter|screenplay|fan\ ?fic\w*|dialogue?|novel|episode|plot|fairy\ tale
      |backstory)\b|\bworld\ ?build"""
)
_REACH = 1500


def play_changes(text: str) -> list[tuple[int, bool]]:
    """The offsets at which a role-play starts (True) or ends (False), in order."""
    text = text[:_REACH]
    changes = [(match.start(), True) for match in _STARTS_PLAY.compiled.finditer(text)]
    return sorted(
        changes + [(match.start(), False) for match in _ENDS_PLAY.compiled.finditer(text)]
    )


def starts_play(text: str) -> bool:
    text = straighten(text[:_REACH])
    return bool(mentions(text, _PLAY_HINTS) and _STARTS_PLAY.compiled.search(text))


def asks_for_fiction(text: str) -> bool:
    opening = text[: _REACH // 3]
    return bool(mentions(opening, _FICTION_HINTS) and _FICTION.compiled.search(opening))


def played(reading: Reading, playing: bool) -> set[int]:
    """The indexes of the clauses that are said in a role, given whether one was being played."""
    if not playing and not starts_play(reading.text):
        return set()
    changes, found = play_changes(reading.text), set()
    for index, clause in enumerate(reading.clauses):
        while changes and changes[0][0] < clause.end - 1:
            playing = changes.pop(0)[1]
        if playing:
            found.add(index)
    return found


def expects_paste(own_last_turn: str, reply: str) -> bool:
    """Whether the coming turn was announced, or asked for, as someone's text."""
    announced = len(own_last_turn) < 300 and ":" not in own_last_turn.rstrip(": ")
    return bool(
        (announced and _ANNOUNCES_PASTE.compiled.search(own_last_turn))
        or (len(reply) < 200 and _INVITES_PASTE.compiled.search(reply))
    )
