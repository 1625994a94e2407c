"""Small networks, and slow textbook answers to check the fast code against."""

import itertools
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from bncore import Network, Node
from bncore.model.distributions import AdditiveGaussian, AdditiveLogit, Pair

YES_NO = ["yes", "no"]


def binary(*chances):
    return [[p, 1 - p] for p in chances]


def sprinkler():
    return (
        Network()
        .add_node("Cloudy", YES_NO, table=[0.5, 0.5])
        .add_node("Sprinkler", YES_NO, ["Cloudy"], binary(0.1, 0.5))
        .add_node("Rain", YES_NO, ["Cloudy"], binary(0.8, 0.2))
        .add_node("Wet", YES_NO, ["Sprinkler", "Rain"], binary(0.99, 0.9, 0.9, 0))
    )


def abc():
    return (
        Network()
        .add_node("A", ["1", "0"], table=[0.2, 0.8])
        .add_node("B", ["1", "0"], table=[0.5, 0.5])
        .add_node("C", ["1", "0"], ["A", "B"], binary(0.7, 0.8, 0.4, 0.6))
    )


def random_network(seed, nodes=7, most_parents=3, most_states=4, zeros=0.0, least_states=1):
    random = np.random.default_rng(seed)
    net = Network()
    for number in range(nodes):
        count = random.integers(0, min(number, most_parents) + 1)
        parents = [str(p) for p in random.choice(net.nodes, count, replace=False)] if count else []
        size = random.integers(least_states, most_states + 1)
        table = random.exponential(size=(math.prod(len(net.states(p)) for p in parents), size)) ** 2
        table[(random.random(table.shape) < zeros) & (table < table.max(axis=1, keepdims=True))] = 0
        table /= table.sum(axis=1, keepdims=True)
        net = net.add_node(f"n{number}", [f"s{i}" for i in range(size)], parents, table)
    return Network(net.node(str(name)) for name in random.permutation(net.nodes))


def random_findings(net, seed):
    random, evidence, do = np.random.default_rng(seed), {}, {}
    for node in net.nodes:
        states, luck = net.states(node), random.random()
        if luck < 0.2:
            evidence[node] = str(random.choice(states))
        elif luck < 0.35:
            weights = 3 * random.random(len(states))
            evidence[node] = np.where(weights < min(1, weights.max()), 0, weights).tolist()
        elif luck < 0.45:
            do[node] = str(random.choice(states))
    return evidence, do


def paired_causes(count):
    """Every two causes share an effect, so one tree for it all needs 2**count cells."""
    causes = [Node(f"c{n}", YES_NO, [], [0.3, 0.7]) for n in range(count)]
    effects = [
        Node(f"e{a}-{b}", YES_NO, [f"c{a}", f"c{b}"], binary(0.9, 0.5, 0.5, 0.1))
        for a in range(count)
        for b in range(a)
    ]
    return Network(causes + effects), [effect.name for effect in effects]


def possible_question(seed, **shape):
    """A random network with findings that can hold, and the joint posterior."""
    net = random_network(seed, **shape)
    questions = (random_findings(net, [seed, trial]) for trial in itertools.count())
    evidence, do = next(each for each in questions if joint(net, *each).any())
    table = joint(net, evidence, do)
    return net, evidence, do, table / table.sum()


def dag(text):
    """`dag("A -> C <- B; C -> D")`, with uniform tables."""
    net = Network()
    for words in map(str.split, text.split(";")):
        for name in words[::2]:
            net = net if name in net else net.add_node(name)
        for left, arrow, right in zip(words[::2], words[1::2], words[2::2], strict=False):
            net = net.add_arc(*((left, right) if arrow == "->" else (right, left)))
    return net


def many_witnesses(pro, contra):
    tables = [binary(0.02, 0.01)] * pro + [binary(0.01, 0.02)] * contra
    children = [Node(f"c{n}", YES_NO, ["H"], table) for n, table in enumerate(tables)]
    net = Network([Node("H", YES_NO, [], [0.5, 0.5]), *children])
    return net, {child.name: "yes" for child in children}


def joint(net, evidence=None, do=None):
    """P(all nodes, evidence), with an axis per node, as the plain product of the tables."""
    names, do = net.nodes, do or {}
    terms = []
    for axis, name in enumerate(names):
        states = net.states(name)
        if name in do:
            terms += [np.array([float(s == do[name]) for s in states]), [axis]]
        else:
            terms += [net.cpt(name), [names.index(n) for n in (*net.parents(name), name)]]
        if name in (evidence or {}):
            finding = evidence[name]
            weights = [float(s == finding) for s in states] if isinstance(finding, str) else finding
            terms += [np.array(weights), [axis]]
    return np.einsum(*terms, list(range(len(names))))


def marginal(table, net, *names):
    return np.einsum(table, range(table.ndim), [net.nodes.index(name) for name in names])


def table_of(columns, rows):
    """`table_of("AB", {"01": 3, "?1": 4})`: each row so many times, with ? for a blank."""
    cells = [[None if c == "?" else c for c in row] for row, n in rows.items() for _ in range(n)]
    return pd.DataFrame(cells, columns=list(columns))


def regret(rows, cells):
    """ln of the NML normaliser, summing over every way to split the rows."""
    if cells == 1:
        return 0.0
    terms = (
        math.lgamma(rows + 1)
        + sum((k * math.log(k / rows) if k else 0) - math.lgamma(k + 1) for k in (n, rows - n))
        for n in range(rows + 1)
    )
    normalisers = [1.0, sum(map(math.exp, terms))]
    for size in range(1, cells - 1):
        normalisers.append(normalisers[-1] + rows / size * normalisers[-2])
    return math.log(normalisers[-1])


def family_score(frame, child, parents, score):
    rows, size = len(frame), len(frame[child].cat.categories)
    combinations = math.prod(len(frame[p].cat.categories) for p in parents)
    cells = Counter(zip(*(frame[name] for name in (*parents, child)), strict=True))
    totals = Counter()
    for cell, count in cells.items():
        totals[cell[:-1]] += count
    if score in ("bdeu", "k2"):
        prior = 1 if score == "k2" else 1 / (combinations * size)
        return sum(math.lgamma(n + prior) - math.lgamma(prior) for n in cells.values()) - sum(
            math.lgamma(n + size * prior) - math.lgamma(size * prior) for n in totals.values()
        )
    fit = sum(n * math.log(n / totals[cell[:-1]]) for cell, n in cells.items())
    if "qnml" in score:
        arcs = len(parents) * math.log(frame.shape[1]) * (score == "sparse-qnml")
        return fit - regret(rows, combinations * size) + regret(rows, combinations) - arcs
    per_parameter = {"bic": math.log(rows) / 2, "aic": 1, "log-likelihood": 0}[score]
    return fit - per_parameter * combinations * (size - 1)


def graph_score(frame, arcs, score):
    return sum(family_score(frame, n, [p for p, c in arcs if c == n], score) for n in frame.columns)


def all_dags(names):
    pairs = list(itertools.combinations(names, 2))
    found = set()
    for order in itertools.permutations(names):
        forward = [(a, b) if order.index(a) < order.index(b) else (b, a) for a, b in pairs]
        for chosen in itertools.product((False, True), repeat=len(pairs)):
            found.add(frozenset(itertools.compress(forward, chosen)))
    return sorted(map(sorted, found))


def unfitted(net):
    return net.with_nodes(
        replace(node, distribution=None, later=None, experience=None)
        for node in map(net.node, net.nodes)
    )


def confounded(effect, causes=5, strength=0.5):
    """Causes of four states each raise the odds of X and of Y. `effect` is X's on Y's log odds."""
    net, levels = Network(), strength * np.linspace(-1, 1, 4)
    for number in range(causes):
        net = net.add_node(f"Z{number}", list("abcd"))
    scores = sum(np.ix_(*[levels] * causes))
    for name, own in ("X", scores - 1), ("Y", scores[..., None] - 1.5 + [0, effect]):
        chances = 1 / (1 + np.exp(-own))
        net = net.add_node(name, ["0", "1"], net.nodes, np.stack([1 - chances, chances], axis=-1))
    return net


def with_additive_node(net, seed, size, name="Y"):
    """With a child of every node, whose parents' effects add up. Of size 0 it is continuous."""
    random = np.random.default_rng(seed)
    sizes = tuple(len(net.states(node)) for node in net.nodes)
    scores = size or 1
    effects = tuple(random.normal(size=(own or 1, scores)) for own in sizes)
    first, second = [place for place, own in enumerate(sizes) if own][:2]
    pair = Pair(second, first, random.normal(size=(sizes[second], sizes[first], scores)))
    parts = sizes, random.normal(size=scores), effects, (pair,)
    distribution = AdditiveLogit(*parts) if size else AdditiveGaussian(*parts, 0.7)
    node = Node(name, tuple(f"y{n}" for n in range(size)), tuple(net.nodes), distribution)
    return Network([*map(net.node, net.nodes), node])
