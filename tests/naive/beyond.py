"""Plain forms of the least-squares order, the forest for all labels, and the later selectors."""

import numpy as np

from naive.selection import proxy_score


def hodge(ranks, alpha):
    """One equation per rank, with a free level for each object. `ranks` are mean ranks from 1."""
    n_objects, n_labels = ranks.shape
    objects, labels = np.nonzero(~np.isnan(ranks))
    wanted = 0.5 - ranks[objects, labels] / (np.bincount(objects)[objects] + 1)
    design = np.hstack([np.eye(n_labels)[labels], np.eye(n_objects)[objects]])
    ridge = np.sqrt(alpha) * np.eye(n_labels, n_labels + n_objects)
    found = np.linalg.lstsq(np.vstack([design, ridge]), np.r_[wanted, np.zeros(n_labels)])[0]
    return found[:n_labels]


def label_tree(X, targets, rows, n_candidates, min_split, stream, n_judged):
    """Nodes in order of birth: {"rows", and for a split "feature", "cut", "left", "right"}."""
    order, nodes = list(range(X.shape[1])), [{"rows": np.array(rows)}]
    for node in nodes:
        own = node["rows"]
        if len(own) < min_split or not np.ptp(targets[own], axis=0).any():
            continue
        tried = []
        for turn in range(2 * len(order)):
            if len(tried) == n_candidates:
                break
            if turn < len(order):
                other = turn + int(next(stream) * (len(order) - turn))
                order[turn], order[other] = order[other], order[turn]
            values = X[own, order[turn % len(order)]]
            one = values[int(next(stream) * len(own))]
            others = [v for v in np.roll(values, -int(next(stream) * len(own))) if v != one]
            if others:
                low, high = sorted([float(one), float(others[0])])
                cut = np.float32(low + next(stream) * (high - low))
                gain = _explained(targets[own[:n_judged]], values[:n_judged] <= cut)
                tried.append((gain, order[turn % len(order)], cut))
        if tried:
            _, feature, cut = max(tried, key=lambda each: each[0])
            left, right = ({"rows": own[(X[own, feature] > cut) == side]} for side in (0, 1))
            node.update(feature=feature, cut=cut, left=left, right=right)
            nodes += [left, right]
    return nodes


def _explained(targets, left):
    """Proportional to the fall in the sum of squares."""
    lead = targets[left].sum(axis=0) - left.mean() * targets.sum(axis=0)
    return sum(lead**2) / max(left.sum() * (~left).sum(), 1)


def leaf_mean(node, x, values, min_split):
    while "feature" in node and len(node["rows"]) >= min_split:
        node = node["left" if x[node["feature"]] <= node["cut"] else "right"]
    return values[node["rows"]].mean(axis=0)


def split_gains(node, targets, n_features):
    if "feature" not in node:
        return np.zeros(n_features)
    gains = sum(split_gains(node[side], targets, n_features) for side in ("left", "right"))
    for part, sign in (node, 1), (node["left"], -1), (node["right"], -1):
        gains[node["feature"]] += sign * len(part["rows"]) * targets[part["rows"]].var(axis=0).sum()
    return gains


def forward_selection(columns, wanted, n_steps, penalty):
    def error(chosen):
        design = np.vstack([columns[:, chosen], np.sqrt(penalty) * np.eye(len(chosen))])
        goal = np.vstack([wanted, np.zeros((len(chosen), wanted.shape[1]))])
        return np.square(design @ np.linalg.lstsq(design, goal)[0] - goal).sum()

    chosen = []
    for _ in range(n_steps):
        free = [c for c in range(columns.shape[1]) if c not in chosen]
        chosen.append(min(free, key=lambda c: error([*chosen, c])))
    return chosen


def _loss(ranks, candidates, chosen, tie_order):
    return -round(proxy_score(ranks, candidates[list(chosen)], tie_order), 9)


def best_first(ranks, candidates, n_pairs, tie_order):
    best, waiting, seen = (), {}, set()
    while len(best) < n_pairs:
        for extra in set(range(len(candidates))) - set(best):
            child = tuple(sorted((*best, extra)))
            if child not in seen:
                seen.add(child)
                waiting[child] = _loss(ranks, candidates, child, tie_order), -len(child), child
        best = min(waiting, key=waiting.get)
        del waiting[best]
    return list(best)


def backward(ranks, candidates, n_pairs, tie_order):
    kept = list(range(len(candidates)))
    while len(kept) > n_pairs:
        without = ([other for other in kept if other != gone] for gone in kept)
        kept = min(without, key=lambda rest: _loss(ranks, candidates, rest, tie_order))
    return kept


def conditional_set(candidates, parents, fresh, stream, patience):
    chosen, uncovered = [], set(candidates.ravel())
    rejected = 0
    while len(chosen) < parents.shape[1]:
        slot = int(next(stream) * (len(fresh) + parents.size))
        if slot < len(fresh):
            pair = fresh[slot]
        else:
            parent = parents[int(next(stream) * len(parents))]
            holders = [each for each in parents if chosen and chosen[-1] in each]
            if holders and rejected < patience:
                parent = holders[int(next(stream) * len(holders))]
            pair = parent[int(next(stream) * len(parent))]
        covers = not uncovered or uncovered & set(candidates[pair]) or rejected >= 2 * patience
        rejected += 1
        if pair not in chosen and covers:
            chosen.append(pair)
            uncovered, rejected = uncovered - set(candidates[pair]), 0
    return chosen
