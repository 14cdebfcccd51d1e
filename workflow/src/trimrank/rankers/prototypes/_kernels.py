"""One pass of online training of SMP-Rank.

For an object (x, Y), prototype k has the prior g_k, proportional to exp(-|x - m_k|^2 / 2 s_p^2),
and the posterior r_k, proportional to g_k exp(-|Y - Q_k|^2 / 2 s_y^2) over the observed entries.
The log-likelihood rises along (r_k - g_k)(x - m_k) for m_k, and along r_k (Y - Q_k) for Q_k.

Everything is float32 with the prototype as the last axis, so that each inner loop runs over the
prototypes and vectorises. Since Q[l, k] = 1 - Q[k, l], only pairs k < l are kept:

- full form: `table[pair, k]`, and `mass[pair, k]`, the weight that the entry has seen. A step of
  1 / mass makes the entry a running weighted mean.
- low-rank form: Q_k = 1/2 + U_k V_k' - V_k U_k'. With rank m, label `a` owns the rows of `table`
  from 2ma on, first its row of U and then that of V, and one row of `mass`.
"""

import numpy as np

from trimrank._core.jit import kernel
from trimrank._core.streams import new_stream
from trimrank._core.sums import dot, sum_of
from trimrank.rankers._pair_targets import Targets, list_pairs

F = np.float32
FACTOR_RATE = 0.3


@kernel
def pair_position(first: int, second: int, n_labels: int) -> int:
    """The place of the pair among those of `np.triu_indices(n_labels, 1)`."""
    return first * (2 * n_labels - first - 3) // 2 + second - 1


@kernel
def _softmin(energy: np.ndarray, out: np.ndarray) -> None:
    """`out` proportional to exp(-energy), for energies from 0."""
    # Such floats sort as their bits do, and only a minimum of integers vectorises.
    bits, lowest = energy.view(np.int32), np.int32(2**31 - 1)
    for k in range(len(bits)):
        lowest = min(lowest, bits[k])
    least = np.int32(lowest).view(np.float32)
    for k in range(len(energy)):
        # exp(t)**64 by a series, as libm's exp does not vectorise. The cap keeps denormals out.
        gap = energy[k] - least
        t = (gap if gap < F(20) else F(20)) * F(-1 / 64)
        power = F(1) + t * (F(1) + t * (F(1 / 2) + t * (F(1 / 6) + t * F(1 / 24))))
        for _ in range(6):
            power *= power
        out[k] = power
    share = F(1) / sum_of(out, len(out))
    for k in range(len(out)):
        out[k] *= share


@kernel
def _position_energy(x: np.ndarray, centers: np.ndarray, scale: float, energy: np.ndarray) -> None:
    for k in range(len(energy)):
        energy[k] = 0
    for j in range(len(x)):
        value = x[j]
        for k in range(len(energy)):
            gap = value - centers[j, k]
            energy[k] += F(scale) * gap * gap


@kernel
def _move_centers(
    x: np.ndarray, centers: np.ndarray, rate: float, prior: np.ndarray, posterior: np.ndarray
) -> None:
    for k in range(len(prior)):
        prior[k] = F(rate) * (posterior[k] - prior[k])
    for j in range(len(x)):
        value = x[j]
        for k in range(len(prior)):
            centers[j, k] += prior[k] * (value - centers[j, k])


@kernel
def train_full(
    X: np.ndarray,
    targets: Targets,
    rows: np.ndarray,
    rates: np.ndarray,
    arrays: tuple[np.ndarray, np.ndarray, np.ndarray],
    widths: tuple[float, float],
    n_labels: int,
    room: int,
    seed: int,
) -> None:
    """Take one step for each of `rows`, in place; `arrays` is (centers, table, mass)."""
    centers, table, mass = arrays
    size = centers.shape[1]
    energy, prior, posterior = np.empty(size, F), np.empty(size, F), np.empty(size, F)
    labels, numbers = np.empty((room, 2), np.int32), np.empty((room, 2), F)
    stream = new_stream(seed, 0)
    for step in range(len(rows)):
        x = X[rows[step]]
        count, stands_for = list_pairs(targets, rows[step], stream, labels, numbers)
        _position_energy(x, centers, 0.5 / widths[0] ** 2, energy)
        _softmin(energy, prior)
        # Each pair is two entries of the matrix, which cancels the Gaussian's half.
        precision = F(stands_for / widths[1] ** 2)
        for p in range(count):
            pair = np.uint64(pair_position(labels[p, 0], labels[p, 1], n_labels))
            target, scale = numbers[p, 0], numbers[p, 1] * precision
            for k in range(size):
                error = target - table[pair, k]
                energy[k] += scale * error * error
        _softmin(energy, posterior)
        for p in range(count):
            pair = np.uint64(pair_position(labels[p, 0], labels[p, 1], n_labels))
            target, weight = numbers[p, 0], numbers[p, 1]
            for k in range(size):
                share = weight * posterior[k]
                seen = mass[pair, k] + share
                mass[pair, k] = seen
                table[pair, k] += share / seen * (target - table[pair, k])
        _move_centers(x, centers, rates[step], prior, posterior)


@kernel
def _factor_errors(
    table: np.ndarray, a: int, b: int, rank: int, target: float, errors: np.ndarray
) -> None:
    for k in range(len(errors)):
        errors[k] = F(target - 0.5)
    for j in range(rank):
        u_a, u_b = np.uint64(2 * rank * a + j), np.uint64(2 * rank * b + j)
        v_a, v_b = u_a + np.uint64(rank), u_b + np.uint64(rank)
        for k in range(len(errors)):
            errors[k] -= table[u_a, k] * table[v_b, k] - table[v_a, k] * table[u_b, k]


@kernel
def train_low_rank(
    X: np.ndarray,
    targets: Targets,
    rows: np.ndarray,
    rates: np.ndarray,
    arrays: tuple[np.ndarray, np.ndarray, np.ndarray],
    widths: tuple[float, float],
    n_labels: int,
    room: int,
    seed: int,
) -> None:
    """`train_full` for factors, whose steps shrink with the root of the weight they have seen."""
    centers, table, mass = arrays
    size, rank = centers.shape[1], len(table) // (2 * n_labels)
    energy, prior, posterior = np.empty(size, F), np.empty(size, F), np.empty(size, F)
    errors, step_a, step_b = np.empty(size, F), np.empty(size, F), np.empty(size, F)
    labels, numbers = np.empty((room, 2), np.int32), np.empty((room, 2), F)
    stream = new_stream(seed, 0)
    for step in range(len(rows)):
        x = X[rows[step]]
        count, stands_for = list_pairs(targets, rows[step], stream, labels, numbers)
        _position_energy(x, centers, 0.5 / widths[0] ** 2, energy)
        _softmin(energy, prior)
        for p in range(count):
            _factor_errors(table, labels[p, 0], labels[p, 1], rank, numbers[p, 0], errors)
            scale = numbers[p, 1] * F(stands_for / widths[1] ** 2)
            for k in range(size):
                energy[k] += scale * errors[k] * errors[k]
        _softmin(energy, posterior)
        for p in range(count):
            a, b = labels[p, 0], labels[p, 1]
            _factor_errors(table, a, b, rank, numbers[p, 0], errors)
            _factor_steps(mass[a], numbers[p, 1], posterior, errors, step_a)
            _factor_steps(mass[b], numbers[p, 1], posterior, errors, step_b)
            for j in range(rank):
                u_a, u_b = np.uint64(2 * rank * a + j), np.uint64(2 * rank * b + j)
                v_a, v_b = u_a + np.uint64(rank), u_b + np.uint64(rank)
                for k in range(size):
                    ua, va, ub, vb = table[u_a, k], table[v_a, k], table[u_b, k], table[v_b, k]
                    table[u_a, k], table[v_a, k] = ua + step_a[k] * vb, va - step_a[k] * ub
                    table[u_b, k], table[v_b, k] = ub - step_b[k] * va, vb + step_b[k] * ua
        _move_centers(x, centers, rates[step], prior, posterior)


@kernel
def _factor_steps(
    mass: np.ndarray, weight: float, posterior: np.ndarray, errors: np.ndarray, out: np.ndarray
) -> None:
    for k in range(len(out)):
        share = weight * posterior[k]
        # The square bounds the step, however heavy one pair is.
        mass[k] += share * max(weight, F(1))
        out[k] = F(FACTOR_RATE) * share * errors[k] / np.sqrt(mass[k])


@kernel
def squared_error(
    gates: np.ndarray,
    targets: Targets,
    rows: np.ndarray,
    table: np.ndarray,
    rank: int,
    n_labels: int,
    room: int,
) -> float:
    """The weighted squared error of the predicted preferences of `rows`; rank 0 is the full form."""
    size, total = table.shape[1], 0.0
    errors = np.empty(size, F)
    labels, numbers = np.empty((room, 2), np.int32), np.empty((room, 2), F)
    for i in range(len(rows)):
        count, stands_for = list_pairs(targets, rows[i], new_stream(0, rows[i]), labels, numbers)
        for p in range(count):
            a, b = labels[p, 0], labels[p, 1]
            if rank:
                _factor_errors(table, a, b, rank, numbers[p, 0], errors)
            else:
                pair = np.uint64(pair_position(a, b, n_labels))
                for k in range(size):
                    errors[k] = numbers[p, 0] - table[pair, k]
            error = dot(gates, i * size, errors, 0, size)
            total += stands_for * numbers[p, 1] * error * error
    return total


@kernel
def mean_preferences(targets: Targets, n_labels: int) -> np.ndarray:
    """Each pair's weighted mean over all objects, counting one extra vote of 1/2."""
    n_pairs = n_labels * (n_labels - 1) // 2
    means, seen = np.full(n_pairs, 0.5), np.full(n_pairs, 1.0)
    labels, numbers = np.empty((n_pairs, 2), np.int32), np.empty((n_pairs, 2), F)
    stream = new_stream(0, 0)
    for row in range(len(targets.indptr) - 1):
        for p in range(list_pairs(targets, row, stream, labels, numbers)[0]):
            pair = pair_position(labels[p, 0], labels[p, 1], n_labels)
            seen[pair] += numbers[p, 1]
            means[pair] += numbers[p, 1] / seen[pair] * (numbers[p, 0] - means[pair])
    return means
