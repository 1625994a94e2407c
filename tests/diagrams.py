"""Influence diagrams, and their answers by trying every policy."""

import itertools
import math

import numpy as np

from bncore import Network


def oil():
    readings = [[0.1, 0.3, 0.6, 0], [0.3, 0.4, 0.3, 0], [0.5, 0.4, 0.1, 0]] + [[0, 0, 0, 1]] * 3
    return (
        Network()
        .add_node("Oil", ["dry", "wet", "soaking"], table=[0.5, 0.3, 0.2])
        .add_decision("Test")
        .add_node("Result", ["closed", "open", "diffuse", "none"], ["Test", "Oil"], readings)
        .add_decision("Drill", parents=["Result"])
        .add_utility("Cost", ["Test"], [-10, 0])
        .add_utility("Payoff", ["Drill", "Oil"], [-70, 50, 200, 0, 0, 0])
    )


def random_diagram(seed, chances=4, decisions=2, utilities=2, most_states=3, zeros=0.0, reach=99):
    """Each decision is a parent of the next. Other parents are among the last `reach` nodes."""
    random, net = np.random.default_rng(seed), Network()
    roles = random.permutation(["chance"] * chances + ["decision"] * decisions).tolist()
    for place in random.integers(1, len(roles) + 1, utilities - 1):
        roles.insert(place, "utility")
    for number, role in enumerate([*roles, "utility"]):
        pool = [n for n in net.nodes if net.states(n)][-reach:]
        count = random.integers(*{"chance": (0, 3), "decision": (0, 2), "utility": (1, 4)}[role])
        parents, states = (
            random.permutation(pool)[:count].tolist(),
            list("abcde"[: random.integers(2, most_states + 1)]),
        )
        rows = math.prod(len(net.states(parent)) for parent in parents)
        if role == "decision":
            net = net.add_decision(
                f"n{number}", states, dict.fromkeys(parents + net.decisions[-1:])
            )
        elif role == "utility":
            net = net.add_utility(f"n{number}", parents, random.normal(0, 50, rows))
        else:
            table = random.exponential(size=(rows, len(states)))
            table[
                (random.random(table.shape) < zeros) & (table < table.max(axis=1, keepdims=True))
            ] = 0
            net = net.add_node(
                f"n{number}", states, parents, table / table.sum(axis=1, keepdims=True)
            )
    return net


class Worlds:
    """Every combination of the chance nodes and decisions, with its chance and its utility."""

    def __init__(self, net, evidence=None):
        self.net, names = net, [name for name in net.nodes if net.states(name)]
        self.states = dict(
            zip(
                names,
                np.indices([len(net.states(n)) for n in names]).reshape(len(names), -1),
                strict=True,
            )
        )
        self.chance, self.utility = np.ones(len(self.states[names[0]])), 0
        for node in map(net.node, net.nodes):
            row = tuple(self.states[parent] for parent in node.parents)
            if node.role == "utility":
                self.utility = self.utility + net.utilities(node.name)[row]
            elif node.role == "chance":
                self.chance = self.chance * node.table[(*row, self.states[node.name])]
        for name, state in (evidence or {}).items():
            self.chance = self.chance * (self.states[name] == net.states(name).index(state))

    def rows(self, names):
        sizes = [len(self.net.states(name)) for name in names]
        index = np.ravel_multi_index([self.states[name] for name in names], sizes) if names else 0
        return np.broadcast_to(index, self.chance.shape), math.prod(sizes)

    def weights(self, policies):
        followed = [
            self.states[name] == own.best.argmax(axis=-1).ravel()[self.rows(own.given)[0]]
            for name, own in policies.items()
        ]
        weights = self.chance * np.all(followed, axis=0)
        return weights / weights.sum()

    def best_of_all_policies(self, most=20_000):
        """None if there are too many. The last decision's rows can be tried one by one."""
        known, views = [], []
        for name in self.net.decisions:
            known = list(dict.fromkeys(known + self.net.parents(name)))
            views.append((name, len(self.net.states(name)), *self.rows(known)))
            known.append(name)
        *earlier, (last, size, rows, count) = views
        if math.prod(size**count for _, size, _, count in earlier) > most:
            return None
        best = -math.inf
        for tables in itertools.product(
            *(itertools.product(range(s), repeat=c) for _, s, _, c in earlier)
        ):
            weights = self.chance.copy()
            for (name, _, own, _), table in zip(earlier, tables, strict=True):
                weights *= self.states[name] == np.take(table, own)
            worth = np.bincount(
                rows * size + self.states[last], weights * self.utility, count * size
            )
            best = max(best, worth.reshape(count, size).max(axis=1).sum() / (weights.sum() / size))
        return best
