"""The body prior's network, and a differentiable copy of the solver's finish to train it through."""
import struct

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

FEATURES, ENCODED, MEMORY, DECODED, OUTPUTS = 116, 192, 192, 320, 80
LEAD_TICKS = 1.5
POSITION_UNIT = 0.5
KNEE_SOFTNESS = 0.012


class Prior(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encode = nn.Linear(FEATURES, ENCODED)
        self.recur = nn.LSTM(ENCODED, MEMORY)
        self.decode = nn.Linear(ENCODED + MEMORY, DECODED)
        self.output = nn.Linear(DECODED, OUTPUTS)
        self.output.weight.data *= 0.1

    def forward(self, features: Tensor, state: tuple[Tensor, Tensor] | None) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """From features of shape (time, batch, 116) to outputs of shape (80, time, batch)."""
        # Half precision trains more than twice as fast, but is too coarse for the outputs.
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training):
            encoded = F.relu(self.encode(features))
            memory, state = self.recur(self.drop(encoded), state)
            decoded = F.relu(self.decode(self.drop(torch.cat([encoded, memory.to(encoded.dtype)], -1))))
        outputs = torch.addmm(self.output.bias[:, None], self.output.weight, decoded.float().flatten(0, 1).T)
        return outputs.unflatten(1, decoded.shape[:2]), (state[0].float(), state[1].float())

    def drop(self, values: Tensor) -> Tensor:
        """One mask for a whole sequence, so that dropout does not look like jitter to the loss."""
        return values * F.dropout(torch.ones_like(values[:1]), 0.08, self.training)

    @torch.no_grad()
    def read_bytes(self, data: bytes) -> None:
        """Takes the weights of a file. Any inputs that it lacks start at zero."""
        features = struct.unpack_from("<H", data, 6)[0]
        shapes = [(ENCODED, features), (4 * MEMORY, ENCODED + MEMORY), (DECODED, ENCODED + MEMORY), (OUTPUTS, DECODED)]
        values = torch.from_numpy(np.frombuffer(data, "<f2", offset=16).astype(np.float32))
        parts = values.split([count for rows, columns in shapes for count in (rows * columns, rows)])
        encode, gates, decode, output = (part.view(shape) for part, shape in zip(parts[0::2], shapes))
        lstm = self.recur
        for parameter, value in [
            (self.encode.weight, F.pad(encode, (0, FEATURES - features))),
            (lstm.weight_ih_l0, gates[:, :ENCODED]),
            (lstm.weight_hh_l0, gates[:, ENCODED:]),
            (self.decode.weight, decode),
            (self.output.weight, output),
            (lstm.bias_hh_l0, torch.zeros(4 * MEMORY)),
            *zip([self.encode.bias, lstm.bias_ih_l0, self.decode.bias, self.output.bias], parts[1::2]),
        ]:
            parameter.copy_(value)

    def to_bytes(self) -> bytes:
        """The format that packages/solver-worker/src/solve/prior/weights.ts reads."""
        lstm = self.recur
        layers = [
            (self.encode.weight, self.encode.bias),
            (torch.cat([lstm.weight_ih_l0, lstm.weight_hh_l0], 1), lstm.bias_ih_l0 + lstm.bias_hh_l0),
            (self.decode.weight, self.decode.bias),
            (self.output.weight, self.output.bias),
        ]
        header = b"KINW" + struct.pack("<6H", 1, FEATURES, ENCODED, MEMORY, DECODED, OUTPUTS)
        return header + b"".join(part.detach().half().numpy().tobytes() for layer in layers for part in layer)


# From here on, vectors have the shape (3, joints, time, batch). With the axes last, each step is several times slower.


def vectors_of(values: Tensor) -> Tensor:
    return values.unflatten(0, (-1, 3)).transpose(0, 1)


def length(vectors: Tensor) -> Tensor:
    return ((vectors * vectors).sum(0) + 1e-8).sqrt()


def unit(vectors: Tensor) -> Tensor:
    return vectors / length(vectors)


def cross(a: Tensor, b: Tensor) -> Tensor:
    (ax, ay, az), (bx, by, bz) = a.unbind(), b.unbind()
    return torch.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def pick(vectors: Tensor, joints: list[int]) -> Tensor:
    return vectors.index_select(1, torch.tensor(joints))


def middle_joint(root: Tensor, end: Tensor, upper: Tensor, lower: Tensor, pole: Tensor) -> Tensor:
    along = unit(end - root)
    ratio = length(end - root) / (upper + lower)
    eased = 1 - KNEE_SOFTNESS * torch.exp(((1 - KNEE_SOFTNESS - ratio) / KNEE_SOFTNESS).clamp(max=0))
    reach = torch.where(ratio < 1 - KNEE_SOFTNESS, ratio.clamp(min=0.2), eased) * (upper + lower)
    forward = (upper.square() - lower.square() + reach.square()) / (2 * reach)
    aside = unit(pole - along * (pole * along).sum(0))
    return root + along * forward + aside * (upper.square() - forward.square()).clamp(min=1e-4).sqrt()


def hold(free: Tensor, freedom: Tensor) -> Tensor:
    """Each tick moves `freedom` of the way to `free`. Spans that double in length stand in for a loop over ticks."""
    freedom = torch.cat([torch.ones_like(freedom[:, :1]), freedom[:, 1:]], 1)
    held, kept, span = free * freedom, 1 - freedom, 1
    while span < free.shape[-2]:
        held = held + kept * F.pad(held, (0, 0, span, -span))
        kept = kept * F.pad(kept, (0, 0, span, -span))
        span *= 2
    return held


def finish(outputs: Tensor, row: dict[str, Tensor]) -> dict[str, Tensor]:
    """From the outputs to the 22 joints of the body that the solver believes in, as the solver gets there."""
    vectors, contacts = outputs.split([78, 2])
    identity = F.pad(torch.eye(3)[:2].repeat(9, 1).flatten(), (0, 24))
    x, y, z = vectors_of(vectors + identity[:, None, None]).unbind()
    sine, cosine = row["heading"].sin(), row["heading"].cos()
    vectors = torch.stack([x * cosine + z * sine, y, z * cosine - x * sine])
    axes, poles, wrists, toes = vectors.split([18, 4, 2, 2], 1)

    x_axis, y_axis = axes.unflatten(1, (9, 2)).unbind(2)
    x_axis = unit(x_axis)
    z_axis = unit(cross(x_axis, y_axis))
    y_axis = cross(z_axis, x_axis)
    # Every offset that hangs from a turned bone, turned at once: spine to head, shoulders, arms, thighs, toes.
    bones = [0, 1, 2, 3, 4, 3, 3, 5, 6, 0, 0, 7, 8]
    own = vectors_of(row["offsets"])
    turned = pick(x_axis, bones) * own[0] + pick(y_axis, bones) * own[1] + pick(z_axis, bones) * own[2]
    spine, to_shoulders, to_arms, to_thighs, to_toes = turned.split([5, 2, 2, 2, 2], 1)

    head = vectors_of(row["laterHead"])
    trunk = [head]
    for bone in reversed(spine.split(1, 1)):
        trunk.insert(0, trunk[0] - bone)
    shoulders = trunk[3] + to_shoulders
    roots = torch.cat([shoulders + to_arms, trunk[0] + to_thighs], 1)

    scale = POSITION_UNIT * row["size"]
    ground = vectors_of(row["head"] + LEAD_TICKS * row["velocity"]) * torch.tensor([1.0, 0, 1]).view(3, 1, 1, 1)
    free_toes = ground + toes * scale
    freedom = ((0.7 - contacts.sigmoid()) / 0.55).clamp(0, 1)
    toe_x, toe_z = hold(free_toes[0::2], freedom).unbind()
    held_toes = torch.stack([toe_x, torch.lerp(row["plantedHeight"], free_toes[1], freedom), toe_z])

    free_wrists = head + wrists * scale
    tracked_ends = torch.cat([pick(vectors_of(row["positions"]), [9, 13]), vectors_of(row["trackedAnkles"])], 1)
    ends = torch.lerp(torch.cat([free_wrists, held_toes - to_toes], 1), tracked_ends, row["tracked"])
    upper, lower = row["lengths"].split(4)
    middles = middle_joint(roots, ends, upper, lower, poles)
    joints = torch.cat([*trunk, shoulders, roots, middles, ends, ends[:, 2:] + to_toes], 1)
    order = [0, 1, 2, 3, 4, 5, 6, 8, 12, 16, 7, 9, 13, 17, 10, 14, 18, 20, 11, 15, 19, 21]
    return {
        "joints": pick(joints, order),
        "axes": axes,
        "poles": poles,
        "wrists": free_wrists,
        "toes": free_toes,
        "heldToes": held_toes,
        "contacts": contacts,
        "extensions": length(ends - roots) / (upper + lower),
    }
