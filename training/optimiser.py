"""Training for a fixed amount of processor time, whatever else the machine is doing."""

import time
from collections.abc import Iterator
from typing import Any

import torch
from torch.optim import Optimizer

_STEPS_APART = 25


def adam(groups: Any, rate: float) -> Optimizer:
    return torch.optim.AdamW(groups, rate, (0.9, 0.98), fused=True)


def muon(matrices: Any, rate: float) -> Optimizer:
    """For layers that have far to go: in equal time, it left a tenth less error than Adam."""
    return torch.optim.Muon(matrices, rate, weight_decay=0.01, adjust_lr_fn="match_rms_adamw")


class Trainer:
    """A warm-up, a plateau, and a decay to nothing when the time is up."""

    def __init__(
        self, *optimisers: Optimizer, minutes: float, warm_steps: int = 60, averages: bool = False
    ) -> None:
        """If it `averages`, the weights end as their mean over the run, which overfits less."""
        torch.set_num_threads(1)
        self._optimisers = optimisers
        self._peaks = [(group, group["lr"]) for each in optimisers for group in each.param_groups]
        self._seconds, self._warm_steps = 60 * minutes, warm_steps
        self._start, self.steps = time.process_time(), 0
        weights = [each for group, _ in self._peaks for each in group["params"]] * averages
        self._means = [(each, each.detach().clone()) for each in weights]

    @property
    def done(self) -> float:
        return (time.process_time() - self._start) / self._seconds

    def until_done(self, batches: Iterator[Any]) -> Iterator[Any]:
        while self.done < 1:
            yield next(batches)
        for weights, mean in self._means:
            weights.data.copy_(mean)

    def step(self, loss: torch.Tensor) -> None:
        self.steps += 1
        share = max(min(self.steps / self._warm_steps, 1.0, (1 - self.done) / 0.6), 0.01)
        loss.backward()
        for group, peak in self._peaks:
            group["lr"] = peak * share
            torch.nn.utils.clip_grad_norm_(group["params"], 1.0)
        for optimiser in self._optimisers:
            optimiser.step()
            optimiser.zero_grad()
        if self.steps % _STEPS_APART == 0:
            for weights, mean in self._means:
                mean.lerp_(weights.detach(), _STEPS_APART / self.steps)
