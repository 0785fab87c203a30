"""Fits the body prior to the examples that train.ts wrote.

Arguments: their folder, the weights' path, steps, seed, and optionally weights to start from.
"""
import json
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from model import Prior, finish, length, pick, vectors_of

BATCH = 24
TOES = [17, 21]
# Skeletons disagree on where the spine's joints and the collarbones are, so those count for less.
JOINT_WEIGHTS = torch.tensor([0.7, 0.5, 0.5, 0.5, 0.5, 0] + [0.5, 1.5, 1.7, 0.7] * 2 + [1.5, 1.5, 1.5, 0.8] * 2)[:, None, None]
Batch = tuple[Tensor, dict[str, Tensor]]


class Examples:
    def __init__(self, folder: Path, split: str) -> None:
        index = json.loads((folder / f"{split}.json").read_text())
        self.columns: dict[str, int] = index["columns"]
        rows = np.memmap(folder / f"{split}.f32", np.float32, "c")
        self.rows = torch.from_numpy(rows).view(-1, sum(self.columns.values()))
        self.lengths = torch.tensor(index["lengths"])
        self.starts = self.lengths.cumsum(0) - self.lengths

    def shuffled(self) -> list[Tensor]:
        """Groups of sequences of about the same length, so that little of a batch is padding."""
        groups = (self.lengths + 12 * torch.rand(len(self.lengths))).argsort().split(BATCH)
        return [groups[i] for i in torch.randperm(len(groups)) if len(groups[i]) == BATCH]

    def pieces(self) -> Iterator[tuple[bool, Batch]]:
        """Batches without end, and whether each starts its sequences. Long ones come in halves, for more steps."""
        while True:
            for chosen in self.shuffled():
                shortest, longest = (int(count) for count in self.lengths[chosen].aminmax())
                ticks = torch.arange(longest)
                for piece in ticks.chunk(2 if shortest > 110 else 1):
                    yield bool(piece[0] == 0), self.batch(chosen, piece)

    def batch(self, chosen: Tensor, ticks: Tensor) -> Batch:
        """The features, of shape (time, batch, count), and the other columns, of shape (count, time, batch)."""
        lengths = self.lengths[chosen]
        ticks = ticks[:, None]
        rows = self.rows.index_select(0, (self.starts[chosen] + torch.minimum(ticks, lengths - 1)).flatten())
        (_, count), *others = self.columns.items()
        columns = rows[:, count:].contiguous().T.contiguous().unflatten(1, (len(ticks), -1))
        row = dict(zip([name for name, _ in others], columns.split([size for _, size in others])))
        row["weight"] *= ticks < lengths
        return rows[:, :count].unflatten(0, (len(ticks), -1)), row


def measure(outputs: Tensor, row: dict[str, Tensor]) -> dict[str, Tensor]:
    body = finish(outputs, row)
    truth = vectors_of(row["positions"])
    error = body["joints"] - truth
    weight = row["weight"][0]

    def mean(values: Tensor) -> Tensor:
        weights = weight[len(weight) - values.shape[-2] :]
        return (values.flatten(0, -3).mean(0) * weights).sum() / weights.sum()

    change = error.diff(dim=-2)
    axes = body["axes"] - vectors_of(row["axes"])
    hips = error[:, :1]
    sway = length(hips - (hips * weight).sum(-2, keepdim=True) / weight.sum(0))
    # The knees bend as the real ones do, whatever that costs on a body of other proportions, and straighter at ease.
    real = row["extensions"]
    at_ease = ((real - 0.965) / 0.02).clamp(0, 1) * row["contacts"].prod(0)
    knees = (body["extensions"][2:] - torch.lerp(real, torch.tensor(1.002), 0.8 * at_ease)).abs()
    return {
        "position": mean(length(error) * JOINT_WEIGHTS),
        "velocity": mean(length(change)),
        "drift": mean(length(error[:, :, 4:] - error[:, :, :-4])),
        "acceleration": mean(length(change.diff(dim=-2))),
        "sway": mean(sway * (0.1 + row["still"])),
        "knees": mean(knees * (0.3 + at_ease)),
        "axes": mean(axes.abs()),
        "turning": mean(axes.diff(dim=-2).abs()),
        "poles": mean((body["poles"] - vectors_of(row["poles"])).abs()),
        "wrists": mean(length(body["wrists"] - pick(truth, [9, 13]))),
        "toes": mean(length(body["toes"] - pick(truth, TOES))),
        "contacts": mean(F.binary_cross_entropy_with_logits(body["contacts"], row["contacts"], reduction="none")),
        "slide": mean(length(body["heldToes"][0::2].diff(dim=-2)) * row["contacts"][:, 1:]),
        "overreach": mean(F.relu(body["extensions"] - 1.004)),
    }


LOSS_WEIGHTS = {
    "position": 1.0, "velocity": 1.0, "drift": 0.3, "acceleration": 1.0, "sway": 0.8, "knees": 0.4, "axes": 0.1,
    "turning": 0.3, "poles": 0.04, "wrists": 0.03, "toes": 0.12, "contacts": 0.03, "slide": 1.8, "overreach": 0.2,
}  # fmt: skip


def main(folder: Path, weights: Path, steps: int, seed: int, start: Path | None) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(int(os.environ.get("THREADS", "1")))
    torch.set_flush_denormal(True)
    fit, tune = Examples(folder, "fit"), Examples(folder, "tune")
    model = Prior()
    if start:
        model.read_bytes(start.read_bytes())
    average = torch.optim.swa_utils.AveragedModel(model, multi_avg_fn=torch.optim.swa_utils.get_ema_multi_avg_fn(0.995))
    optimiser = torch.optim.AdamW(model.parameters(), 1.3e-3, weight_decay=0.1, betas=(0.9, 0.98), fused=True)
    # The rate warms up, holds, and falls to nothing over the second half.
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 150, 1, 2 - 2 * step / steps))
    pieces = fit.pieces()
    state, running, started = None, 0.0, time.process_time()
    for step in range(1, steps + 1):
        is_start, (features, row) = next(pieces)
        # Some sequences start from another's LSTM state, so that the network stays stable over hours and recovers quickly.
        kept = torch.rand(1, BATCH, 1) < (0.3 if is_start else 1)
        outputs, state = model(features, state and tuple(part.detach() * kept for part in state))
        losses = measure(outputs, row)
        optimiser.zero_grad()
        sum(LOSS_WEIGHTS[name] * value for name, value in losses.items()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 0.3)
        optimiser.step()
        schedule.step()
        average.update_parameters(model)
        running += (losses["position"].item() - running) * max(0.02, 1 / step)
        if step % 1000 == 0 or step == steps:
            with torch.no_grad():
                features, row = tune.batch(torch.arange(len(tune.lengths)), torch.arange(int(tune.lengths.max())))
                scores = measure(average.module.eval()(features, None)[0], row)
            summary = " ".join(f"{name} {100 * value:.2f}" for name, value in scores.items())
            print(f"step {step}, {time.process_time() - started:.0f} s: fit {100 * running:.2f}; tune {summary}", flush=True)
            weights.write_bytes(average.module.to_bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]), Path(sys.argv[5]) if sys.argv[5:] else None)
