"""The default search's score, and what binds the search."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from oracles import confounded, random_network, regret
from scipy.optimize import minimize
from scipy.special import gammaln, log_softmax, logsumexp, xlogy

import bncore
from bncore.data.encode.columns import prepare
from bncore.graph.equivalence import differences
from bncore.learning.counting.counter import Counter
from bncore.learning.scores.mixture import MixtureScorer
from bncore.watch import replay


def mean_of_logs(logs):
    return logsumexp(logs) - math.log(len(logs))


def cosines(size):
    waves = np.outer(range(1, size), np.arange(size) + 0.5)
    return np.cos(np.pi * waves / size) * math.sqrt(2 / size)


def logit_evidence(counts, sd):
    *sizes, size = counts.shape
    design = np.array(
        [
            [
                1,
                *itertools.chain(
                    *(cosines(s)[:, state] for s, state in zip(sizes, row, strict=True))
                ),
            ]
            for row in np.ndindex(*sizes)
        ]
    )
    waves = [wave for s in sizes for wave in range(1, s)]
    sds = np.array([[2] * (size - 1), *(sd / wave / np.arange(1, size) for wave in waves)])
    rows = counts.reshape(-1, size)

    def logs(flat):
        return log_softmax(design @ (flat.reshape(sds.shape) * sds) @ cosines(size), axis=1)

    best = minimize(lambda flat: flat @ flat / 2 - (rows * logs(flat)).sum(), np.zeros(sds.size))
    curvature = sum(
        n * np.kron(np.outer(x, x), cosines(size) @ (np.diag(p) - np.outer(p, p)) @ cosines(size).T)
        for n, x, p in zip(rows.sum(axis=1), design, np.exp(logs(best.x)), strict=True)
    )
    return -best.fun - np.linalg.slogdet(np.eye(sds.size) + np.outer(sds, sds) * curvature)[1] / 2


def mixture_evidence(counts):
    rows = counts.reshape(-1, size := counts.shape[-1])
    cases, overall = rows.sum(axis=1), rows.sum(axis=0)

    def dirichlet(prior):
        by_row = gammaln(prior.sum()) - gammaln(prior.sum() + cases)
        return by_row.sum() + (gammaln(prior + rows) - gammaln(prior)).sum()

    def shared(alpha):
        worth = round((cases * (alpha + 1) / (alpha + cases)).sum())
        return dirichlet(alpha * (overall + 0.5) / (cases.sum() + size / 2)) - regret(worth, size)

    even = mean_of_logs([dirichlet(np.full(size, 4.0**power)) for power in range(-4, 2)])
    near = mean_of_logs([shared(size * 4.0**power) for power in range(-1, 4)])
    if len(rows) == 1:
        near = xlogy(overall, overall / cases.sum()).sum() - regret(round(cases.sum()), size)
    additive = mean_of_logs([logit_evidence(counts, sd) for sd in (0.3, 0.9, 2.7, 8)])
    return logsumexp([even, near, additive + 1.5])


@pytest.mark.slow
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_mixture_score_equals_its_definition(seed, weighted):
    table = bncore.sample(random_network(seed, 4, most_states=3, least_states=2), 300, seed)
    table = table.assign(n=[0.5, 1.5] * 150) if weighted else table
    counter = Counter(prepare(table, weights="n" if weighted else None).cases)
    for child, parents in (0, []), (3, [1]), (3, [0, 2]):
        scorer, bits = MixtureScorer(counter), sum(1 << parent for parent in parents)
        larger = scorer.with_each_parent(child, bits)
        found = {tuple(parents): scorer.family(child, bits)}
        found |= {(*parents, c): larger[c] for c in np.flatnonzero(np.isfinite(larger))}
        for own, score in found.items():
            expected = mixture_evidence(counter.table([*own, child])) - len(own) * math.log(4)
            assert score == pytest.approx(expected, abs=0.25)  # Newton stops early.


@pytest.mark.parametrize("way", ["plain", "blanks", "weights", "knowledge"])
def test_many_weak_parents_are_found_that_a_full_table_cannot_afford(way):
    truth = confounded(1, causes=4, strength=0.7)
    table, options = bncore.sample(truth, 4000, seed=0), {}
    if way == "blanks":
        table = table.mask(np.random.default_rng(1).random(table.shape) < 0.05)
    if way == "weights":
        table, options = table.value_counts().reset_index(), {"weights": "count"}
    if way == "knowledge":
        options = {"tiers": [truth.nodes[:4], ["X"]]}
    first, refined = (bncore.learn(table, score=s, **options) for s in ("sparse-qnml", "auto"))
    wrong = [len(differences(each.network.arcs, truth.arcs)) for each in (first, refined)]
    assert wrong[1] <= 1 < wrong[0]
    assert replay(refined.steps) == sorted(refined.network.arcs)
    assert refined.steps[: len(first.steps)] == first.steps


def test_independent_columns_get_no_more_arcs_than_before():
    random, arcs = np.random.default_rng(0), np.zeros(2)
    for rows, states in (100, 2), (200, 3), (300, 10), (1000, 5):
        table = pd.DataFrame(random.integers(states, size=(rows, 25)))
        arcs += [len(bncore.learn(table, score=s).network.arcs) for s in ("sparse-qnml", "auto")]
    assert arcs[1] <= arcs[0] <= 4


def test_a_twin_hangs_on_the_first_by_name_unless_the_user_knows_better():
    table = bncore.sample(confounded(2, causes=1), 1000, seed=0)
    table["code"] = table["X"].map({"0": "b", "1": "a"})
    learned = bncore.learn(table)
    assert [arc for arc in learned.network.arcs if "code" in arc] == [("X", "code")]
    assert ("X", "code") in learned.network.unconfirmed_arcs
    assert '"X", "code" say the same' in " ".join(learned.notes)
    barred = [("X", "Y"), ("Y", "X")]
    assert {"code", "Y"} in map(set, bncore.learn(table, forbidden=barred).network.arcs)


@pytest.mark.parametrize("method", ["order", "hill-climb", "pc", "chow-liu", "exact"])
def test_columns_in_no_tier_come_after_all_tiers(method):
    table = bncore.sample(confounded(2, causes=2), 2000, seed=0)
    net = bncore.learn(table, method, tiers=[["Y"]]).network
    assert not net.parents("Y") and net.children("Y")
    assert bncore.learn(table, method, tiers=[["Y"]], required=[("X", "Y")]).network.parents(
        "Y"
    ) == ["X"]


@pytest.mark.parametrize("seed", range(8))
def test_a_consensus_obeys_prior_knowledge(seed):
    net, random = random_network(seed, nodes=6, least_states=2), np.random.default_rng(seed)
    required, *others = (tuple(map(str, random.choice(net.nodes, 2, False))) for _ in range(12))
    forbidden = [arc for arc in others if arc != required]
    rules = {"required": [required], "forbidden": forbidden, "max_parents": 2}
    stability = bncore.bootstrap(bncore.sample(net, 150, seed), 15, "hill-climb", "aic", **rules)
    arcs = stability.consensus(0.05, prefer=frozenset(forbidden))
    assert required in arcs and set(arcs).isdisjoint(forbidden)
    assert pd.Series([child for _, child in arcs]).value_counts().max() <= 2
    assert required not in stability.unsettled(arcs)


def test_a_graph_fitted_to_noise_loses_on_held_out_rows():
    table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(100, 25)))
    learned = bncore.learn(table, "hill-climb", "aic").network
    edited = learned.remove_arc(*learned.arcs[0])
    graphs = {"learned": learned, "as if drawn": learned.arcs, "none": [], "edited": edited}
    held = bncore.compare(graphs, table)["held-out per row"]
    assert held["learned"] < held["none"] < held["as if drawn"] and math.isnan(held["edited"])
