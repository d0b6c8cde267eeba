"""Training for a fixed amount of processor time, whatever else the machine is doing."""

import time
from collections.abc import Iterator
from typing import Any

import torch


class Trainer:
    """AdamW with a warm-up, a plateau, and a decay to nothing when the time is up."""

    def __init__(self, groups: Any, minutes: float, rate: float, warm_steps: int = 60) -> None:
        torch.set_num_threads(1)
        self.optimiser = torch.optim.AdamW(groups, rate, (0.9, 0.98), fused=True)
        self._peaks = [group["lr"] for group in self.optimiser.param_groups]
        self._seconds, self._warm_steps = 60 * minutes, warm_steps
        self._start, self.steps = time.process_time(), 0

    @property
    def done(self) -> float:
        return (time.process_time() - self._start) / self._seconds

    def until_done(self, batches: Iterator[Any]) -> Iterator[Any]:
        while self.done < 1:
            yield next(batches)

    def step(self, loss: torch.Tensor) -> None:
        self.steps += 1
        share = max(min(self.steps / self._warm_steps, 1.0, (1 - self.done) / 0.6), 0.01)
        loss.backward()
        for group, peak in zip(self.optimiser.param_groups, self._peaks, strict=True):
            group["lr"] = peak * share
            torch.nn.utils.clip_grad_norm_(group["params"], 1.0)
        self.optimiser.step()
        self.optimiser.zero_grad()
