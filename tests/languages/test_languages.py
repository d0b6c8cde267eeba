import logging
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers import texts, user
from winnowed import Brain
from winnowed.config import POLYGLOT_BASE
from winnowed.integrations.hooks.context import AgentView, for_prompt
from winnowed.nlp.runtime.hub import source_folder

AT = datetime(2026, 3, 4, 12, tzinfo=UTC)
# A home, a job, passing talk, a move, a request to forget the job, and a question about the home.
LIVES = {
    "de": (
        "Ich wohne in Leipzig.",
        "Ich arbeite als Hebamme.",
        "Ich bin heute müde.",
        "Wir sind gestern nach Rostock umgezogen.",
        "Vergiss bitte, dass ich als Hebamme arbeite.",
        "Wo wohne ich?",
    ),
    "es": (
        "Vivo en Zaragoza.",
        "Trabajo de electricista.",
        "Hoy estoy muy cansado.",
        "Ayer nos mudamos a Murcia.",
        "Olvida que trabajo de electricista.",
        "¿Dónde vivo?",
    ),
    "fr": (
        "J'habite à Dijon.",
        "Je travaille comme pharmacienne.",
        "Je suis fatiguée aujourd'hui.",
        "On a déménagé à Brest hier.",
        "Oublie que je travaille comme pharmacienne.",
        "Où est-ce que j'habite ?",
    ),
    "pt": (
        "Eu moro em Curitiba.",
        "Trabalho como veterinária.",
        "Hoje estou muito cansada.",
        "Ontem a gente se mudou para Natal.",
        "Esquece que eu trabalho como veterinária.",
        "Onde eu moro?",
    ),
    "zh": (
        "我住在青岛。",
        "我是一名会计。",
        "我今天好累。",
        "我昨天搬到厦门了。",
        "忘掉我是会计这件事。",
        "我住在哪里？",
    ),
    "ja": (
        "私は金沢に住んでいます。",
        "薬剤師として働いています。",
        "今日は疲れた。",
        "昨日熊本に引っ越しました。",
        "薬剤師だということは忘れてください。",
        "私はどこに住んでいますか？",
    ),
}


def tell(brain, *said):
    for day, text in enumerate(said):
        brain.extract([user(text, id=text)], session_id=text, at=AT + timedelta(days=day))


def active(brain):
    return [id for memory in brain.memories() for id in memory.message_ids]


@pytest.mark.parametrize("language", LIVES)
def test_a_life_in_another_language_works_with_default_settings(brain, language):
    home, job, mood, move, forget, question = LIVES[language]
    tell(brain, home, job, mood)
    assert active(brain) == [home, job]
    brain.extract([user(move, id=move)], at=AT + timedelta(days=30))
    assert active(brain) == [job, move]
    assert brain.memories()[-1].occurred.start.date() == (AT + timedelta(days=29)).date()
    for asked in (question, "Where do I live?"):
        assert brain.recall(asked)[0].message_ids == (move,)
    brain.extract([user(forget)], at=AT + timedelta(days=31))
    assert active(brain) == [move]


def test_one_person_can_write_in_two_languages(brain):
    tell(brain, "I work at Siemens.", "I live in Bristol.", "Ich bin nach Kiel umgezogen.")
    assert active(brain) == ["I work at Siemens.", "Ich bin nach Kiel umgezogen."]
    assert "Siemens" in brain.recall("我在哪里工作？")[0].text


def test_the_prompt_hook_matches_inflected_words(brain):
    brain.remember("Die Rechnungen exportieren wir immer im Format ZUGFeRD.")
    assert "ZUGFeRD" in for_prompt(brain, AgentView("new"), "Bitte exportiere die Rechnung von Mai")


def test_with_the_model_forbidden_statements_are_kept_whole_and_retire_nothing(store):
    home, _, _, move, _, _ = LIVES["de"]
    with Brain(store, multilingual="never") as brain:
        tell(brain, home, move)
        assert texts(brain.memories()) == [home, move]
    with Brain(store, multilingual="ahead", background=False) as brain:
        assert brain.upgrade().finished and active(brain) == [move]
        assert brain.recall("Where do I live?")[0].message_ids == (move,)


def test_a_language_that_no_model_knows_retires_nothing(brain):
    said = ["Ninaishi Kisumu na watoto wangu.", "Sasa ninaishi Eldoret, tumehama mwezi uliopita."]
    tell(brain, LIVES["de"][0], *said)
    assert not brain.memories(status="superseded")


def test_english_alone_fetches_nothing(store, tmp_path, caplog):
    with Brain(store, multilingual_base=str(tmp_path / "absent")) as brain:
        tell(brain, "I live in São Paulo with my friend Zoë Müller.", "gracias!", "ok")
        brain.extract([user('How do you say "where is the station" in German?')])
        tell(brain, "🎉" * 200, "─" * 80)
        assert brain.recall("Where do I live?") and not brain.recall("😀" * 200)
    assert "other languages" not in caplog.text


def test_a_failed_fetch_loses_nothing_and_says_why(store, tmp_path, caplog):
    with Brain(store, multilingual_base=str(tmp_path)) as brain, caplog.at_level(logging.WARNING):
        tell(brain, LIVES["es"][0], LIVES["es"][3])
        assert len(brain.memories()) == 2
    assert caplog.text.count("model.safetensors") == 1


def test_a_server_does_not_wait_and_reads_again_what_waited(store, tmp_path):
    copy = tmp_path / "multilingual"
    copy.symlink_to(source_folder(POLYGLOT_BASE))
    home, _, _, move, _, _ = LIVES["fr"]
    settings = {"multilingual_base": str(copy), "model_cache": tmp_path / "cache"}
    with Brain(store, wait_for_multilingual=False, **settings) as brain:
        tell(brain, home, move)
        assert active(brain) == [home, move]
        deadline = time.monotonic() + 240
        while active(brain) != [move] and time.monotonic() < deadline:
            time.sleep(0.3)
        assert active(brain) == [move]
