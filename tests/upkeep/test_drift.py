import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from benchmarks import drift as streams
from winnowed import Brain, ConfigError, InputError
from winnowed.upkeep.drift import statistics

NOW = datetime(2026, 6, 30, 12, tzinfo=UTC)
COOKING = ("risotto", "paella", "ramen", "goulash", "tagine", "falafel", "gnocchi", "laksa", "dal")
SERVICES = ("billing", "search", "ledger", "gateway", "mailer", "catalog", "audit", "chat", "maps")


@pytest.fixture(scope="module")
def embed():
    return streams.embedder()


def change_of_work(brain):
    for day, (dish, service) in enumerate(zip(COOKING, SERVICES, strict=True)):
        brain.remember(f"I enjoy cooking {dish}.", at=NOW - timedelta(days=35 + day))
        brain.remember(
            f"We deployed the {service} service to the zanzibar cluster.",
            type="event",
            at=NOW - timedelta(days=1 + day),
        )


@pytest.mark.parametrize("kind", ["data", "concept", "schema", "vocabulary"])
def test_planted_drift_is_caught(kind, embed):
    chance = random.Random(7)
    assert sum(kind in streams.reported(chance, kind, 60, embed) for _ in range(3)) == 3


def test_steady_streams_raise_few_alarms(embed):
    chance = random.Random(7)
    assert sum(bool(streams.reported(chance, None, 25, embed)) for _ in range(20)) <= 1


def test_shuffles_move_whole_conversations():
    groups = np.repeat(np.arange(8), 3)
    splits = statistics.shuffled_splits(groups >= 4, groups, 50)
    assert (splits[0] == (groups >= 4)).all()
    assert (splits.reshape(51, 8, 3).std(axis=2) == 0).all()
    assert (splits.sum(axis=1) == 12).all()


def test_mmd_matches_its_definition():
    points = np.random.default_rng(1).normal(size=(12, 4)).astype(np.float32)
    split = (np.arange(12) >= 5).astype(np.float32)
    squared = ((points[:, None] - points) ** 2).sum(axis=2)
    kernel = np.exp(-squared / np.median(squared[~np.eye(12, dtype=bool)]))
    np.fill_diagonal(kernel, 0)
    expected = kernel[:5, :5].sum() / 20 + kernel[5:, 5:].sum() / 42 - 2 * kernel[:5, 5:].mean()
    found = statistics.squared_mmd(split[None], points, np.arange(12))[0]
    assert found == pytest.approx(expected, abs=1e-5)


def test_findings_are_stored_and_explained(any_brain):
    change_of_work(any_brain)
    report = any_brain.drift(now=NOW)
    found = {finding.measurement.kind: finding for finding in report.findings}
    assert {"data", "schema", "vocabulary"} <= found.keys()
    assert "deployed" in found["vocabulary"].measurement.rising
    assert "cooking" in found["vocabulary"].summary
    assert all(finding.advice for finding in found.values())
    assert any_brain.drift(now=NOW + timedelta(hours=1)) == any_brain.drift_report() == report

    later = any_brain.drift(now=NOW + timedelta(days=1))
    assert len(later.findings) == len(report.findings)
    assert [len(series.points) for series in later.series if series.kind == "data"] == [2]
    assert any_brain.scoped(user_id="ben").drift_report().findings == ()


def test_a_project_never_sees_words_from_another(brain):
    change_of_work(brain.scoped(project="secret"))
    assert brain.drift(now=NOW).findings
    other = brain.scoped(project="open")
    assert other.drift_report().findings == other.drift(now=NOW).findings == ()


def test_forgetting_clears_the_words_of_findings(brain):
    change_of_work(brain)
    assert "zanzibar" in repr(brain.drift(now=NOW))
    brain.forget(brain.recall("zanzibar cluster", kinds=["memory"])[0].id)
    assert brain.drift_report().findings
    assert "zanzibar" not in repr(brain.drift_report())


def test_an_empty_brain_has_nothing_to_report(brain, cli):
    assert all(series.points == () for series in brain.drift().series)
    assert "Too few memories" in cli("drift").out


def test_one_setting_configures_drift(store):
    with Brain(store, drift={"window_days": 7}) as brain:
        assert brain.drift().window_days == 7
        with pytest.raises(InputError, match="window_days"):
            brain.drift(window_days=0)
    with pytest.raises(ConfigError, match="significance"):
        Brain(store, drift={"significance": 0})


def test_an_entity_whose_story_changes_is_named(brain):
    for day, (dish, service) in enumerate(zip(COOKING, SERVICES, strict=True)):
        brain.remember(f"Priya cooked {dish} for us.", at=NOW - timedelta(days=35 + day))
        brain.remember(f"Priya deployed the {service} service.", at=NOW - timedelta(days=1 + day))
    found = [each.measurement for each in brain.drift(now=NOW).findings]
    assert [each.subject for each in found if each.kind == "concept"] == ["Priya"]
