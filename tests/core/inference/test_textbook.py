"""The algorithms that the Propagation page animates."""

import itertools
import math

import numpy as np
import pyagrum as gum
import pytest
from oracles import dag, joint, marginal, possible_question, random_findings, sprinkler

import bncore
from benchmarks.peers import to_pyagrum
from bnapp.state import examples
from bncore import BncoreError, Engine, ImpossibleEvidenceError, LimitError, Network
from bncore.inference.compiled import Compiled


def random_polytree(seed, nodes=9):
    random, net = np.random.default_rng(seed), Network()
    for number in range(nodes):
        net = net.add_node(f"n{number}", [f"s{i}" for i in range(random.integers(1, 4))])
        if number and random.random() < 0.9:
            net = net.add_arc(*random.permutation([f"n{number}", f"n{random.integers(number)}"]))
    for name in net.nodes:
        *rows, size = net.cpt(name).shape
        net = net.set_cpt(name, random.dirichlet(np.ones(size), rows))
    return net


@pytest.mark.parametrize("schedule", ["collect-distribute", "parallel"])
@pytest.mark.parametrize("seed", range(15))
def test_messages_are_exact_on_a_polytree(schedule, seed):
    net = random_polytree(seed)
    evidence, do = random_findings(net, seed) if seed else ({}, {})
    table, run = joint(net, evidence, do), bncore.propagate(net, evidence, do, schedule)
    assert not run.loop and run.beliefs.exact
    assert run.beliefs.log_evidence == pytest.approx(math.log(table.sum()), abs=1e-9)
    shown = dict(run.start)
    for period in run.periods:
        shown |= period.beliefs
    for node in net.nodes:
        assert shown[node] == pytest.approx(marginal(table, net, node) / table.sum(), abs=1e-9)
    if schedule != "parallel":
        arcs = [arc for arc in net.arcs if arc[1] not in do]
        assert sum(len(period.messages) for period in run.periods) == 2 * len(arcs)


def test_the_textbook_messages_of_a_burglary():
    run = bncore.propagate(examples.network("Burglary"), {"Call": "yes"}, schedule="parallel")
    routes = [{m[:3] for m in period.messages} for period in run.periods]
    assert routes == [
        {("λ", "Call", "Alarm")},
        {("λ", "Alarm", "Burglary"), ("λ", "Alarm", "Earthquake")},
        {("π", "Earthquake", "Radio")},
    ]
    assert run.periods[0].messages[0].values == pytest.approx([0.9 / 0.95, 0.05 / 0.95])


def test_a_loop_is_named_and_its_answer_is_pyagrums_loopy_one():
    run = bncore.propagate(sprinkler(), {"Wet": "yes"})
    assert sorted(run.loop) == sorted(sprinkler().arcs) and not run.beliefs.exact
    peer = gum.LoopyBeliefPropagation(to_pyagrum(sprinkler()))
    peer.setEvidence({"Wet": "yes"})
    for beliefs in (run.beliefs, bncore.approximate(sprinkler(), {"Wet": "yes"}, "loopy")):
        assert beliefs.array("Rain") == pytest.approx(peer.posterior("Rain").toarray(), abs=1e-3)
    assert not bncore.propagate(sprinkler(), do={"Rain": "yes"}).loop


@pytest.mark.parametrize("seed", range(15))
def test_the_junction_tree_is_the_textbook_one(seed):
    net, evidence, do, table = possible_question(seed, nodes=9, zeros=0.2)
    tree = bncore.junction_tree(net, evidence, do)
    cliques = list(map(set, tree.cliques))
    assert not any(one <= other for one, other in itertools.permutations(cliques, 2))
    assert len(tree.links) == len(cliques) - 1 == len(tree.passages) / 2
    for node in net.nodes:
        holders = sum(node in clique for clique in cliques)
        assert sum(node in separator for *_, separator in tree.links) == holders - 1
    added = [*tree.marriages.values(), *(removal.fill_ins for removal in tree.removals)]
    edges = [arc for arc in net.arcs if arc[1] not in do] + list(itertools.chain(*added))
    inside = {frozenset(pair) for clique in cliques for pair in itertools.combinations(clique, 2)}
    assert len(edges) == len(inside) and set(map(frozenset, edges)) == inside
    for belief in tree.beliefs + [p.belief for p in tree.passages if p.belief]:
        assert belief.values == pytest.approx(marginal(table, net, *belief.nodes), abs=1e-12)


def test_asia_needs_one_fill_in_and_six_cliques():
    tree = bncore.junction_tree(examples.network("Asia"))
    assert (len(tree.marriages), sum(len(r.fill_ins) for r in tree.removals)) == (2, 1)
    assert sorted(map(len, tree.cliques)) == [2, 2, 3, 3, 3, 3]


@pytest.mark.parametrize("seed", range(15))
def test_any_elimination_order_gives_the_same_answer(seed):
    net, evidence, do, table = possible_question(seed, zeros=0.2, least_states=2)
    target, *rest = (n for n in net.nodes if n not in do and not isinstance(evidence.get(n), str))
    for order in ([], rest, rest[::-2]):
        run = bncore.eliminate_variables(net, target, evidence, do, order)
        assert run.order[: len(order)] == order and sorted(run.order) == sorted(rest)
        assert run.belief.values == pytest.approx(marginal(table, net, target), abs=1e-12)


def test_multiplications_are_counted():
    net = dag("A -> B -> C -> D")
    good, bad = (bncore.eliminate_variables(net, "D", order=list(o)) for o in ("ABC", "BCA"))
    assert (good.multiplications, bad.multiplications, good.joint_multiplications) == (12, 20, 48)


def test_a_ruinous_order_is_refused_before_it_allocates():
    net = dag("; ".join(f"H -> c{n}" for n in range(40)))
    with pytest.raises(LimitError, match="another order"):
        bncore.eliminate_variables(net, "c0", order=["H"])
    with pytest.raises(BncoreError, match="is the target"):
        bncore.eliminate_variables(net, "c0", order=["c0"])


def test_impossible_findings_are_refused():
    net, evidence = sprinkler(), {"Sprinkler": "no", "Rain": "no", "Wet": "yes"}
    for run in (bncore.propagate, bncore.junction_tree):
        with pytest.raises(ImpossibleEvidenceError):
            run(net, evidence)
    with pytest.raises(ImpossibleEvidenceError):
        bncore.eliminate_variables(net, "Cloudy", evidence)


@pytest.mark.parametrize("seed", range(25))
def test_the_relevant_part_gives_the_target_the_same_belief(seed):
    net, evidence, do, table = possible_question(seed, nodes=11, most_parents=2)
    for target in net.nodes:
        part, *findings = bncore.relevant_part(net, target, evidence, do)
        belief = Engine(part).query(*findings).array(target)
        assert belief == pytest.approx(marginal(table, net, target), abs=1e-12)
    assert bncore.relevant_part(dag("A -> B -> C -> D"), "C", {"B": "yes"}).network.nodes == [
        "B",
        "C",
    ]


@pytest.mark.parametrize("example", ["Sprinkler", "Burglary", "Asia"])
def test_no_order_is_cheaper_than_the_one_found_for_the_target(example):
    net = examples.network(example)
    evidence = {name: net.states(name)[0] for name in net.topological_order()[7:]}
    for target in (name for name in net.nodes if name not in evidence):
        found = bncore.eliminate_variables(net, target, evidence)
        compiled = Compiled.of(net, evidence)
        scopes = [factor.scope for factor in compiled.factors(compiled.parents)]
        orders = itertools.permutations(compiled.numbers(found.order))
        assert found.multiplications == min(multiplications(scopes, each) for each in orders)


def multiplications(scopes, order):
    """For nodes of two states."""
    factors, total = list(map(set, scopes)), 0
    for node in order:
        taken = [each for each in factors if node in each]
        joined = set().union(*taken)
        total += (len(taken) - 1) * 2 ** len(joined)
        factors = [each for each in factors if node not in each] + [joined - {node}]
    return total + (len(factors) - 1) * 2


@pytest.mark.parametrize("seed", range(5))
def test_a_junction_tree_gives_each_nodes_belief(seed):
    net, evidence, do, table = possible_question(seed, zeros=0.2, least_states=2)
    tree = bncore.junction_tree(net, evidence, do)
    for name in net.nodes:
        assert tree.belief(name) == pytest.approx(marginal(table, net, name), abs=1e-12)
