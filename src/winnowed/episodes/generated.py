"""An episode written by a language model, and checked against the session."""

from dataclasses import replace

from pydantic import BaseModel, Field

from winnowed.config import Settings
from winnowed.domain.episodes import Account
from winnowed.episodes import extractive
from winnowed.episodes.material import Material
from winnowed.nlp.runtime.llm import consult
from winnowed.text.redaction import redact
from winnowed.text.support import is_drawn_from
from winnowed.write.intake import conversation_policy

LEAST_CHARS_A_TURN = 120
INSTRUCTIONS = """Write a short account of this conversation for someone who returns to it later:
a title of a few words, a summary of two or three sentences, the topics discussed, what was decided,
and what was left open. Use the conversation's own words, and add nothing. Leave a list empty if
nothing belongs in it. `draft` is a rough version made from the whole conversation."""


class WrittenEpisode(BaseModel):
    title: str = Field(max_length=200)
    summary: str = Field(max_length=1500)
    discussed: list[str] = Field(max_length=8)
    decided: list[str] = Field(max_length=8)
    open: list[str] = Field(max_length=8)


def summarise(settings: Settings, material: Material) -> Account:
    """Where the model's words stray from the session, the extractive account's are kept."""
    draft = extractive.summarise(material)
    spoken = [message for message in material.messages if message.role != "tool"]
    if not (draft.discussed or draft.decided or draft.open or material.works):
        return draft
    shown = spoken[-(settings.batch_max_chars // LEAST_CHARS_A_TURN) :]
    share = settings.batch_max_chars // max(1, len(shown))
    data = {
        "draft": {name: getattr(draft, name) for name in WrittenEpisode.model_fields},
        "conversation": [{"speaker": m.name or m.role, "text": m.text[:share]} for m in shown],
    }
    reply, _ = consult(settings, INSTRUCTIONS, data, WrittenEpisode)
    source = "\n".join(f"{message.name or message.role}: {message.text}" for message in spoken)
    policy = conversation_policy(settings)

    def grounded(*lines: str) -> tuple[str, ...]:
        return tuple(redact(line, policy).text for line in lines if is_drawn_from(line, source))

    return replace(
        draft,
        title=next(iter(grounded(reply.title)), draft.title),
        summary=next(iter(grounded(reply.summary)), draft.summary),
        discussed=grounded(*reply.discussed) or draft.discussed,
        decided=grounded(*reply.decided) or draft.decided,
        open=grounded(*reply.open) or draft.open,
    )
