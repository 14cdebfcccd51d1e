"""A sigmoid network with one output per label, trained one object at a time.

All weights lie in one float32 vector, layer after layer, with one row per neuron. A row holds the
weights of the layer below, a bias, and zeros up to a multiple of `LANES`, so that its loops have no
remainder. Activations and errors have one such row per layer. A step touches only the outputs that
its object ranks.
"""

from collections.abc import Sequence
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from trimrank._core.errors import InputError
from trimrank._core.jit import inlined, kernel
from trimrank._core.lanes import aligned, load, store
from trimrank._core.stored import (
    Array,
    ListOf,
    Part,
    Sizes,
    require,
    stored,
)
from trimrank._core.streams import new_stream
from trimrank._core.sums import LANES, dot, sum_of
from trimrank.rankers._feature_scale import FeatureScale
from trimrank.rankers.utility._examples import Examples, shuffle

HALF, ONE = np.float32(0.5), np.float32(1)


@stored(
    "network", scaling=Part(FeatureScale), layers=ListOf(Array(np.float32, None, None), least=1)
)
class Network(NamedTuple):
    """A trained network; each layer has shape (neurons, inputs + 1), with the bias last."""

    scaling: FeatureScale
    layers: list[np.ndarray]

    def logits(self, X: np.ndarray) -> np.ndarray:
        """The outputs before any sigmoid, of shape (n, N)."""
        signal = self.scaling.apply(X, np.float64)
        for layer in self.layers[:-1]:
            signal = expit(signal @ layer[:, :-1].T + layer[:, -1])
        return signal @ self.layers[-1][:, :-1].T + self.layers[-1][:, -1]

    def _check_stored(self, sizes: Sizes) -> None:
        below = [layer.shape[1] - 1 for layer in self.layers] + [sizes["labels"]]
        require(below == [sizes["features"], *map(len, self.layers)], "has layers that do not fit")


def check_rate(name: str, value: Any) -> float:
    """Return `value` if it is a finite number above 0."""
    if not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise InputError(f"{name} must be a finite number above 0, not {value!r}.")
    return float(value)


def random_layers(sizes: Sequence[int], seed: int) -> list[np.ndarray]:
    """Weights drawn from [-1, 1] for layers of `sizes` neurons, the inputs first."""
    generator = np.random.default_rng(seed)
    return [generator.uniform(-1, 1, (above, below + 1)) for below, above in pairwise(sizes)]


def train_network(
    X: np.ndarray,
    examples: Examples,
    layers: list[np.ndarray],
    *,
    pairwise_loss: bool,
    n_epochs: int,
    learning_rate: float,
    seed: int,
) -> Network:
    """Back-propagate from `layers`, on the pairs' cross-entropy or the merits' squared error."""
    scaling = FeatureScale.of(X)
    features = np.ascontiguousarray(scaling.apply(X))
    sizes = np.array([X.shape[1], *(len(layer) for layer in layers)])
    widths = (sizes[:-1] // LANES + 1) * LANES
    starts = np.concatenate([[0], np.cumsum(widths * sizes[1:])])
    weights = _aligned_zeros(starts[-1])
    views = [
        weights[start:end].reshape(len(layer), -1)[:, : layer.shape[1]]
        for layer, (start, end) in zip(layers, pairwise(starts), strict=True)
    ]
    for view, layer in zip(views, layers, strict=True):
        view[:] = layer
    # A constant feature teaches nothing, so its random weights would only add noise later.
    views[0][:, np.flatnonzero(np.ptp(X, axis=0) == 0)] = 0
    signals, errors = _aligned_zeros(2 * len(sizes) * widths.max()).reshape(2, -1)
    rows, stream, rate = examples.useful_rows, new_stream(seed, 0), np.float32(learning_rate)
    # One call per epoch, so that Ctrl-C is heard.
    for _ in range(n_epochs):
        shuffle(rows, stream)
        _train_epoch(
            features, rows, examples, weights, sizes, widths, starts, signals, errors,
            pairwise_loss, rate,
        )  # fmt: skip
    if not np.isfinite(weights).all():
        raise InputError(f"Training diverged. Use a learning_rate below {learning_rate}.")
    return Network(scaling, [view.copy() for view in views])


def _aligned_zeros(length: int) -> np.ndarray:
    """Zeros of which no load straddles two cache lines."""
    return aligned(np.zeros(length + 16, dtype=np.float32))[:length]


@inlined
def _sigmoid(x: np.float32) -> np.float32:
    """Within 1e-5, and free of calls so that loops vectorise: exp(-x) is exp(-x / 32) ** 32."""
    t = min(max(x, np.float32(-16)), np.float32(16)) * np.float32(-1 / 32)
    tail = np.float32(1 / 6) + t * (np.float32(1 / 24) + t * np.float32(1 / 120))
    power = ONE + t * (ONE + t * (HALF + t * tail))
    for _ in range(5):
        power *= power
    return ONE / (ONE + power)


@inlined
def _learn(
    weights: np.ndarray,
    neuron: int,
    signals: np.ndarray,
    errors: np.ndarray,
    below: int,
    width: int,
    error: np.float32,
    rate: np.float32,
) -> None:
    """Pass a neuron's error to the layer below, and move its weights."""
    step = error * rate
    for i in range(0, width, LANES):
        weight = load(weights, neuron + i, LANES)
        store(errors, below + i, load(errors, below + i, LANES) + weight * error)
        store(weights, neuron + i, weight + load(signals, below + i, LANES) * step)


@kernel
def _pair_errors(
    examples: Examples,
    row: int,
    count: int,
    outputs: np.ndarray,
    errors: np.ndarray,
    chances: np.ndarray,
) -> None:
    """Minus the gradient of the pairs' cross-entropy, per opponent. `outputs` is overwritten."""
    share = ONE / np.float32(count - 1)
    if examples.has_records:
        for k in range(count):
            errors[k] = 0
        for record in range(examples.record_ptr[row], examples.record_ptr[row + 1]):
            winner, loser = examples.winners[record], examples.losers[record]
            pull = share * examples.weights[record] * _sigmoid(outputs[loser] - outputs[winner])
            errors[winner] += pull
            errors[loser] -= pull
        return
    # A label's wins are its merit times its opponents, so only its expected wins need the pairs.
    # The chance of a win is one strength over the sum of two.
    best = outputs[:count].max()
    for k in range(count):
        outputs[k] = np.exp(max(outputs[k] - best, np.float32(-80)))
    for k in range(count):
        own = outputs[k]
        for other in range(count):
            chances[other] = own / (own + outputs[other])
        expected = sum_of(chances, count) - HALF
        errors[k] = examples.merits[examples.indptr[row] + k] - share * expected


@kernel
def _train_epoch(
    features: np.ndarray,
    rows: np.ndarray,
    examples: Examples,
    weights: np.ndarray,
    sizes: np.ndarray,
    widths: np.ndarray,
    starts: np.ndarray,
    signals: np.ndarray,
    errors: np.ndarray,
    pairwise_loss: bool,
    rate: np.float32,
) -> None:
    top, stride = len(widths) - 1, len(signals) // len(sizes)
    indptr, labels, merits = examples.indptr, examples.labels, examples.merits
    outputs, output_errors = np.empty(sizes[-1], np.float32), np.empty(sizes[-1], np.float32)
    chances = np.empty(sizes[-1], np.float32)
    for layer in range(top + 1):
        signals[layer * stride + sizes[layer]] = 1
    for row in rows:
        first, count = indptr[row], indptr[row + 1] - indptr[row]
        for j in range(sizes[0]):
            signals[j] = features[row, j]
        for layer in range(top):
            start, width, below, size = (
                starts[layer],
                widths[layer],
                layer * stride,
                sizes[layer + 1],
            )
            for j in range(size):
                at = np.uint64(below + stride + j)
                signals[at] = dot(weights, start + j * width, signals, below, width)
            for j in range(size):
                at = np.uint64(below + stride + j)
                signals[at], errors[at] = _sigmoid(signals[at]), 0
        start, width, below = starts[top], widths[top], top * stride
        for k in range(count):
            neuron = start + labels[np.uint64(first + k)] * width
            outputs[k] = dot(weights, neuron, signals, below, width)

        if pairwise_loss:
            _pair_errors(examples, row, count, outputs, output_errors, chances)
        else:
            for k in range(count):
                output = _sigmoid(outputs[k])
                output_errors[k] = (merits[np.uint64(first + k)] - output) * output * (ONE - output)

        for k in range(count):
            neuron = start + labels[np.uint64(first + k)] * width
            _learn(weights, neuron, signals, errors, below, width, output_errors[k], rate)
        for layer in range(top - 1, -1, -1):
            start, width, below = starts[layer], widths[layer], layer * stride
            for j in range(sizes[layer + 1]):
                at = np.uint64(below + stride + j)
                error = errors[at] * signals[at] * (ONE - signals[at])
                _learn(weights, start + j * width, signals, errors, below, width, error, rate)
