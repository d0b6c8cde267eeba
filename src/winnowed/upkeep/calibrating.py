"""Pick the gate's threshold for this user's kind of conversation."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from winnowed.domain.calibration import Calibration, Sample, sweep
from winnowed.domain.limits import MAX_BATCH_MESSAGES, MAX_STATEMENT_CHARS
from winnowed.errors import InputError, LimitError
from winnowed.store import decisions, memories
from winnowed.workspace import Workspace
from winnowed.write.extraction import score_text
from winnowed.write.remembering import RESCUED

_FEWEST_OF_EACH = 3
_MOST_DECISIONS = 2000


def calibrate(
    workspace: Workspace,
    samples: Sequence[Sample] | None = None,
    *,
    beta: Annotated[float, Field(gt=0, le=100)] = 1.0,
) -> Calibration:
    """Find the gate threshold with the best F-score, and the trade-off around it.

    Without `samples`, past decisions are the labels. `beta` above 1 favours keeping, and below 1
    refusing. Nothing is stored or changed: pass the result on as the `gate_threshold` setting.
    """
    labelled = _from_decisions(workspace) if samples is None else samples
    if len(labelled) > MAX_BATCH_MESSAGES or any(
        len(s.text) > MAX_STATEMENT_CHARS for s in labelled
    ):
        raise LimitError(
            f"Give at most {MAX_BATCH_MESSAGES:,} samples of {MAX_STATEMENT_CHARS:,} characters."
        )
    keep = sum(sample.keep for sample in labelled)
    if min(keep, len(labelled) - keep) < _FEWEST_OF_EACH:
        source = "Past decisions give" if samples is None else "The samples hold"
        remedy = "Rescue what was wrongly refused, or give" if samples is None else "Give more"
        raise InputError(
            f"{source} {keep} to keep and {len(labelled) - keep} to refuse, and at least "
            f"{_FEWEST_OF_EACH} of each are needed. {remedy} labelled samples."
        )
    scored = [(score_text(workspace, sample.text), sample.keep) for sample in labelled]
    return sweep(scored, workspace.settings.threshold, beta)


def _from_decisions(workspace: Workspace) -> list[Sample]:
    """A person's rescues and rejections are labels. So, more weakly, is what they let stand."""
    with workspace.read() as tx:
        rescued = decisions.find(tx, reason=RESCUED, limit=_MOST_DECISIONS)
        refused = decisions.find(tx, stage="gate", limit=_MOST_DECISIONS)
        stored = decisions.kept_from_talk(tx, _MOST_DECISIONS)
        by_id = {m.id: m for m in memories.by_ids(tx, (f.memory_id for f in stored if f.memory_id))}
    labels = {fate.text: False for fate in refused}
    labels |= {
        f.text: by_id[f.memory_id].status != "retracted" for f in stored if f.memory_id in by_id
    }
    labels |= {fate.text: True for fate in rescued}
    return [Sample(text, keep) for text, keep in labels.items() if text.strip()]
