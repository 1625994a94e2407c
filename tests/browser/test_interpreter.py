"""The page's interpreter against the library, in one visit."""

import base64
import json
import math
import re

import numpy as np
import pytest
from diagrams import oil, random_diagram
from driver import ROOT
from oracles import (
    YES_NO,
    many_witnesses,
    random_findings,
    random_network,
    sprinkler,
    with_additive_node,
)

import bncore
from bncore.decisions import tied_with_best
from bncore.errors import UndecidedError
from bncore.model import with_entry

ASK = """async (job) => {
  const [program, questions] = JSON.parse(job);
  const engine = new Engine(program);
  return JSON.stringify(questions.map(({ entries, evidence, forced, event }) => {
    for (const entry of entries) engine.setEntry(...entry);
    const findings = { evidence: new Map(evidence), forced: new Map(forced) };
    const answer = engine.query(findings);
    const chance = event && engine.probability(new Map(event), findings);
    return { ...answer, chance };
  }));
}"""
LOAD = "async (address) => { window.Engine = (await import(address)).Engine; }"


def address_of(module):
    code = (ROOT / "assets/web/viewer" / module).read_text("utf-8")
    code = re.sub(r'from "\./(.+)"', lambda match: f'from "{address_of(match[1])}"', code)
    return f"data:text/javascript;base64,{base64.b64encode(code.encode()).decode()}"


def question(net, evidence=None, do=None, entries=(), event=None):
    def weights(name, found):
        return np.equal(net.states(name), found).astype(float).tolist()

    numbers = {name: number for number, name in enumerate(net.nodes)}
    return {
        "entries": entries,
        "event": event,
        "evidence": [
            (numbers[name], weights(name, found) if isinstance(found, str) else found)
            for name, found in (evidence or {}).items()
        ],
        "forced": [(numbers[n], net.states(n).index(state)) for n, state in (do or {}).items()],
    }


@pytest.fixture(scope="module")
def ask(chromium):
    """From a network and what `question` takes, several times, to the interpreter's answers."""
    page = chromium.new_page()
    page.evaluate(LOAD, address_of("engine.js"))

    def answers(net, *asked):
        job = bncore.portable(net).program, [question(net, *each) for each in asked]
        return json.loads(page.evaluate(ASK, json.dumps(job)))

    yield answers
    page.close()


def close(expected):
    return pytest.approx(expected, rel=0, abs=1e-9)


def check_beliefs(answer, net, expected):
    assert not answer["impossible"]
    assert answer["logEvidence"] == close(expected.log_evidence)
    for name, belief in zip(net.nodes, answer["beliefs"], strict=True):
        if net.states(name):
            assert belief == close(expected.array(name).tolist())


def check_clash(answer, net, error):
    assert answer["impossible"]
    assert answer["beliefs"] is None
    assert [net.nodes[number] for number in answer["clash"]] == list(error.clash)


def check(answer, net, evidence, do):
    try:
        expected = bncore.Engine(net).query(evidence, do)
    except bncore.ImpossibleEvidenceError as error:
        check_clash(answer, net, error)
    else:
        check_beliefs(answer, net, expected)


def test_random_networks_with_findings_of_every_kind(ask):
    clashes = []
    for seed in range(40):
        net = random_network(seed, nodes=1 + seed % 14, zeros=0.5 * (seed % 3 > 0))
        asked = [({}, {}), *(random_findings(net, [seed, trial]) for trial in range(6))]
        for answer, findings in zip(ask(net, *asked), asked, strict=True):
            check(answer, net, *findings)
            clashes.append(len(answer["clash"]))
    assert {0, 1, 2, 3} <= set(clashes)


def test_changed_entries_need_no_new_plan(ask):
    for seed in range(10):
        random = np.random.default_rng(seed)
        net = changed = random_network(seed, zeros=0.3, least_states=2)
        versions, asked = [], []
        for number, value in enumerate([0.0, 1.0, *random.random(4).tolist()]):
            node = net.node(net.nodes[number])
            row, state = random.integers(node.rows.shape).tolist()
            changed = changed.set_cpt(node.name, with_entry(node.rows, (row, state), value))
            versions.append(changed)
            asked.append((*random_findings(net, [seed, number]), [(number, row, state, value)]))
        for answer, version, (evidence, do, _) in zip(
            ask(net, *asked), versions, asked, strict=True
        ):
            check(answer, version, evidence, do)


def test_an_entry_that_has_been_to_one_leaves_the_old_proportions(ask):
    net = bncore.Network().add_node("A", ["a", "b", "c"], table=[0.2, 0.2, 0.6])
    (answer,) = ask(net, ({}, {}, [(0, 0, 0, 1), (0, 0, 0, 0.6)]))
    assert answer["beliefs"][0] == close([0.6, 0.1, 0.3])


@pytest.mark.parametrize(("pro", "contra", "belief"), [(201, 200, 2 / 3), (2000, 2000, 1 / 2)])
def test_findings_whose_probability_underflows(ask, pro, contra, belief):
    net, evidence = many_witnesses(pro, contra)
    (answer,) = ask(net, (evidence, {}))
    odds = (pro - contra) * math.log(2)
    log_evidence = (
        (pro + contra) * math.log(0.01) + contra * math.log(2) + math.log1p(math.exp(odds))
    )
    assert answer["beliefs"][0] == close([belief, 1 - belief])
    assert answer["logEvidence"] == pytest.approx(log_evidence - math.log(2), rel=1e-12)


def test_logarithms_with_zeros_do_and_a_clash(ask):
    net, rare = many_witnesses(100, 100)
    net = bncore.Network([*map(net.node, net.nodes), *map(sprinkler().node, sprinkler().nodes)])
    _, sprinkling, rain, wet = sprinkler().nodes
    asked = [
        (rare | {wet: "yes", "H": [1e-200, 3e-200]}, {rain: "no"}),
        (rare | {wet: "yes", sprinkling: "no"}, {rain: "no"}),
    ]
    answers = ask(net, *asked)
    assert [answer["impossible"] for answer in answers] == [False, True]
    for answer, findings in zip(answers, asked, strict=True):
        check(answer, net, *findings)


def test_a_noisy_node_enters_as_its_chain(ask):
    causes = [f"c{number}" for number in range(40)]
    net = bncore.Network(bncore.Node(name, YES_NO, [], [0.05, 0.95]) for name in causes)
    net = net.add_noisy_node("Effect", YES_NO, causes, [0.5] * 40, leak=0.01)
    asked = [({}, {}), ({"Effect": "yes", "c3": "no"}, {"c30": "yes"}), ({}, {"Effect": "no"})]
    answers = ask(net, *asked)
    assert answers[0]["beliefs"][-1][0] == close(1 - 0.99 * 0.975**40)
    for answer, findings in zip(answers, asked, strict=True):
        check(answer, net, *findings)


def test_a_wide_additive_node_enters_as_its_chain(ask):
    net = with_additive_node(random_network(0, nodes=9, most_parents=1, least_states=3), 0, 2)
    copy = bncore.portable(net).network
    findings = {"Y": "y1", "n2": "s0"}, {"n4": "s1"}
    check(ask(copy, findings)[0], copy, *findings)


def check_solution(answer, net, evidence, do):
    try:
        solution = bncore.decide(net, evidence, do)
    except (bncore.ImpossibleEvidenceError, UndecidedError) as error:
        check_clash(answer, net, error)
        if isinstance(error, UndecidedError):
            assert net.nodes[answer["undecided"]] == error.args[-1]
        return
    check_beliefs(answer, net, solution.beliefs)
    assert answer["expectedUtility"] == close(solution.expected_utility)
    drawn = dict(zip(net.nodes, answer["utilities"], strict=True))
    assert {name: drawn[name]["expected"] for name in net.utility_nodes} == close(solution.parts())
    for name, policy in solution.policy.items():
        options = solution.options(name)
        own = drawn[name]
        places = [place for place, value in enumerate(own["options"]) if value is not None]
        assert {policy.options[place]: own["options"][place] for place in places} == close(options)
        best = tied_with_best(np.array(list(options.values())))
        assert [own["best"][place] for place in places] == best.tolist()
        assert tuple(net.nodes[number] for number in own["given"]) == policy.given
        if not policy.committed:
            assert [rule_of(rule, net, name) for rule in own["rules"]] == list(policy.rules())[:6]


def rule_of(rule, net, decision):
    named = ((net.nodes[each["node"]], each["states"]) for each in rule["when"])
    when = {name: [net.states(name)[state] for state in states] for name, states in named}
    return when, net.states(decision)[rule["option"]]


def with_ties(net):
    for name in net.utility_nodes:
        net = net.set_utilities(name, np.round(net.utilities(name) / 60))
    return net


def test_diagrams_are_solved_for_the_findings(ask):
    kinds = set()
    for seed in range(24):
        net = random_diagram(seed, chances=5, decisions=1 + seed % 3, zeros=0.4 * (seed % 2))
        if seed % 4 > 1:
            net = with_ties(net)
        asked = [({}, {})]
        for trial in range(4):
            evidence, do = random_findings(net.without_decisions(), [seed, trial])
            for name in evidence.keys() & net.decisions:
                evidence[name] = net.states(name)[0]
            asked.append((evidence, do))
        for answer, findings in zip(ask(net, *asked), asked, strict=True):
            check_solution(answer, net, *findings)
            kinds.add((answer["impossible"], answer["undecided"] is None))
    assert len(kinds) == 3


def test_a_policy_follows_a_changed_entry(ask):
    net = oil()
    drilling = [(net.nodes.index("Drill"), 0)]
    before, after = ask(net, ({}, {}, (), drilling), ({}, {}, [(0, 0, 0, 0.1)]))
    assert before["expectedUtility"] == close(22.5)
    assert before["beliefs"][1] != after["beliefs"][1]
    assert before["chance"] == close(0.59)
    check_solution(after, net.set_cpt("Oil", [0.1, 0.54, 0.36]), {}, {})


def test_a_huge_penalty_blurs_no_other_option(ask):
    net = bncore.Network().add_decision("Act", ["never", "good", "better"])
    net = net.add_utility("Worth", ["Act"], [-1e30, 1, 1.000001])
    (answer,) = ask(net, ({}, {}))
    assert answer["beliefs"][0] == [0, 0, 1]
    assert answer["expectedUtility"] == close(1.000001)
