"""Labelled pandas input, integer names, and arguments of the wrong shape."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bncore
from bncore import BncoreError, Engine, Network, Node

# No order of states here is the alphabetical one, in which pandas lists them.
YES_NO = ["yes", "no"]
NET = (
    Network()
    .add_node("A", YES_NO, table=[0.3, 0.7])
    .add_node("B", YES_NO)
    .add_node("C", YES_NO, ["A", "B"])
)
CASES = pd.DataFrame(
    [
        (a, b, "yes" if number < hits else "no")
        for (a, b), hits in zip(itertools.product(YES_NO, YES_NO), [4, 3, 1, 0], strict=True)
        for number in range(4)
    ],
    columns=["A", "B", "C"],
)
RIGHT = [[[1, 0], [0.75, 0.25]], [[0.25, 0.75], [0, 1]]]
CROSSED = pd.crosstab([CASES.A, CASES.B], CASES.C, normalize="index")
SHARES = CASES.groupby(["B", "A"]).C.value_counts(normalize=True)


@pytest.mark.parametrize(
    "table",
    [
        CROSSED,
        CROSSED.T,
        CROSSED.swaplevel(),
        CROSSED.rename_axis(index=[None, None], columns=None),
        CROSSED.iloc[::-1].reset_index(drop=True),
        CROSSED[YES_NO].set_axis(pd.RangeIndex(2), axis=1),
        pd.crosstab([CASES.A.values, CASES.B.values], CASES.C.values, normalize="index"),
        SHARES,
        SHARES.to_frame(),
        SHARES.unstack(),
        SHARES.unstack(["C", "A"]),
        CASES.astype("category").groupby(["B", "A"]).C.value_counts(normalize=True),
        [row for _, row in CROSSED.iloc[::-1].iterrows()],
        pd.DataFrame(np.reshape(RIGHT, (4, 2))),
    ],
)
def test_a_table_is_placed_by_its_labels(table):
    assert_allclose(NET.set_cpt("C", table).cpt("C"), RIGHT)
    assert_allclose(NET.remove_node("C").add_node("C", YES_NO, ["A", "B"], table).cpt("C"), RIGHT)
    nodes = [NET.node("A"), NET.node("B"), Node("C", ("yes", "no"), ("A", "B"), table)]
    assert_allclose(Network(nodes).cpt("C"), RIGHT)


@pytest.mark.parametrize("kind", [int, float, bool, "category", "Int64", "boolean"])
@pytest.mark.parametrize("states", [["1", "0"], ["True", "False"], ["1.0", "0.0"]])
def test_labels_need_not_be_text(kind, states):
    shares = pd.Series([0, 0, 0, 1]).astype(kind).value_counts(normalize=True)
    assert_allclose(Network().add_node("A", states, table=shares).cpt("A"), [0.25, 0.75])


def test_unnamed_levels_go_where_their_labels_fit():
    table = pd.DataFrame({"no": {"low": 0.1, "high": 0.9}, "yes": {"low": 1.0}})
    net = NET.add_node("D", ["high", "medium", "low"], ["A"], table)
    assert_allclose(net.cpt("D"), [[0, 0, 1], [0.9, 0, 0.1]])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (CROSSED.iloc[1:], 'nothing is given for A = "no", B = "no"'),
        (CROSSED.rename(columns={"no": "never"}), '"never" is unknown'),
        (pd.concat([CROSSED, CROSSED.iloc[:1]]), 'A = "no", B = "no".* twice'),
        (CROSSED.rename_axis(["A", "Z"]), 'named "Z"'),
        (pd.crosstab(CASES.A, CASES.C, normalize="index"), "one level of labels for each"),
        (CROSSED.reset_index(), "only numbers"),
    ],
)
def test_labels_that_do_not_fit_are_named(table, message):
    with pytest.raises(BncoreError, match=message):
        NET.set_cpt("C", table)


def test_a_shifted_column_is_the_previous_step():
    days = pd.Series(["yes", "yes", "no", "no", "no", "no", "yes"], name="A")
    table = pd.crosstab(days.shift(), days, normalize="index")
    net = NET.add_lagged_arc("A", "A")
    for given in (table, table.rename_axis("A (t−1)").T):
        later = net.set_cpt("A", given, later=True).later("A")
        assert_allclose(later.table, [[0.5, 0.5], [0.25, 0.75]])


def test_utilities_and_coefficients():
    means = CASES.C.eq("yes").groupby([CASES.B, CASES.A]).mean()
    right = np.array(RIGHT)[..., 0]
    assert_allclose(NET.add_utility("U", ["A", "B"], means).utilities("U"), right)
    assert_allclose(NET.add_utility("U", ["A", "B"], means.unstack()).utilities("U"), right)
    with pytest.raises(BncoreError, match="nothing is given"):
        NET.add_utility("U", ["A", "B"], means.iloc[1:])

    net = NET.add_continuous_node("X").add_continuous_node("W")
    by_a = pd.Series({"no": 1, "yes": 2})
    slopes = pd.Series({"W": 5, "X": 7})
    same = net.add_continuous_node("Y", ["X", "A", "W"], by_a, slopes, by_a * 2)
    assert_allclose(same.coefficients("Y"), [[2, 7, 5, 4], [1, 7, 5, 2]])
    each = pd.DataFrame({"no": slopes, "yes": -slopes})
    for weights in (each, each.T, each.stack()):
        found = net.add_continuous_node("Y", ["X", "A", "W"], weights=weights).coefficients("Y")
        assert_allclose(found, [[0, -7, -5, 1], [0, 7, 5, 1]])
    one = net.add_continuous_node("Y", ["X", "A"], weights=by_a)
    assert_allclose(one.coefficients("Y"), [[0, 2, 1], [0, 1, 1]])
    whole = one.set_cpt("Y", pd.DataFrame({"sd": by_a, "X": by_a * 3, "const": -by_a}))
    assert_allclose(whole.coefficients("Y"), [[-2, 6, 2], [-1, 3, 1]])
    without = whole.remove_arc("X", "Y", pd.Series({"std": 0, "mean": 10}))
    assert_allclose(without.coefficients("Y"), [[58, 2], [29, 1]])
    with pytest.raises(BncoreError, match='"const" is unknown'):
        net.add_continuous_node("Y", ["X"], weights=pd.Series({"const": 1, "X": 2}))


@pytest.mark.parametrize(
    "causes",
    [
        pd.Series({"B": 0.6, "A": 0.8}),
        {"B": 0.6, "A": 0.8},
        pd.DataFrame({"no": {"B": 0.4, "A": 0.2}, "yes": {"B": 0.6, "A": 0.8}}),
        pd.Series({("B", "yes"): 0.6, ("A", "yes"): 0.8}),
        [pd.Series({"no": 0, "yes": 0.8}), pd.DataFrame({"yes": {"yes": 0.6}})],
        pd.Series([0.8, 0.6]),
    ],
)
def test_noisy_causes(causes):
    net = NET.set_noisy("C", causes, pd.Series({"no": 0.9, "yes": 0.1}))
    assert_allclose(net.cpt("C")[..., 1], [[0.072, 0.18], [0.36, 0.9]])


def test_noisy_max():
    net = NET.add_node("D", ["severe", "mild", "absent"], ["A"])
    cause = pd.Series({"mild": 0.3, "severe": 0.5})
    labelled = net.set_noisy("D", [cause], pd.Series({"mild": 0.1}))
    assert labelled == net.set_noisy("D", [[0.5, 0.3]], [0, 0.1])


def test_weights_and_likelihoods():
    weights = pd.Series({"no": 0.2, "yes": 0.8})
    averaged = NET.set_cpt("C", RIGHT).remove_arc("A", "C", weights)
    assert_allclose(averaged.cpt("C")[:, 0], [0.85, 0.6])
    assert Engine(NET).query({"B": weights})["B"]["yes"] == pytest.approx(0.8)
    kept = NET.add_scenario("Soft", {"B": weights}).scenarios["Soft"]
    assert kept.evidence == {"B": {"yes": 0.8, "no": 0.2}}
    with pytest.raises(BncoreError, match='B = "yes"'):
        Engine(NET).query({"B": weights.iloc[:1]})


@pytest.fixture(scope="module", params=[int, np.int64])
def numbers(request):
    return [request.param(number) for number in range(3)]


NUMBERED = (
    Network()
    .add_node(0, ["0", "1"], table=[0.3, 0.7])
    .add_node(1, ["0", "1"], [0], [[0.9, 0.1], [0.2, 0.8]])
    .add_node(2, ["0", "1"], [1], [[0.9, 0.1], [0.2, 0.8]])
)
TABLE = bncore.sample(NUMBERED, 400, seed=0).astype(int).set_axis(range(3), axis=1)


def test_integers_name_nodes(numbers):
    a, b, c = numbers
    net = NUMBERED
    assert a in net
    assert net.children(a) == ["1"]
    assert net.reverse_arc(a, b).add_arc(a, c).remove_arc(b, c).arcs == [("1", "0"), ("0", "2")]
    assert net.rename_node(a, "A").remove_node(c).arcs == [("A", "1")]
    assert net.add_lagged_arc(a, a).lagged_arcs == [("0", "0")]
    assert net.add_scenario("S", {a: 1}, {b: 0}).scenarios["S"].do == {"1": "0"}
    engine = Engine(net)
    assert engine.query({a: 0})[b][0] == pytest.approx(0.9)
    assert engine.query(do={b: 0})[a][0] == pytest.approx(0.3)
    assert engine.joint([a, b])[0, 1] == pytest.approx(0.03)
    assert engine.most_probable({b: 1}, nodes=[a]).states[a] == "1"
    assert bncore.d_separated(net, a, [c], given=b)
    assert bncore.markov_blanket(net, a) == {"1"}
    assert bncore.mutual_information(net, a, {c: 0}).bits[b] > 0
    assert bncore.explain(net, a, {b: 0}).belief[0] == pytest.approx(27 / 41)
    assert bncore.relevant_part(net, a, {b: 0}).evidence == {"1": 0}
    assert bncore.eliminate_variables(net, a, {c: 0}, order=[b]).steps
    assert bncore.sensitivity(net, a, 0, {c: 0}).entries
    assert bncore.approximate(net, {c: 0}, seed=0).approximation.standard_errors[a][0] > 0
    assert bncore.track(net, [{a: 0}])[0][b][0] == pytest.approx(0.9)
    diagram = net.add_decision(3, parents=[a]).add_utility(4, [b, 3], [1, 0, 0, 1])
    assert bncore.decide(diagram, order=[3]).policy[3][0] == "yes"
    assert bncore.value_of_information(diagram, 3)[b] > 0
    assert bncore.sweep(diagram, 3, b, 0, {a: 0})


def test_integers_name_columns(numbers):
    a, b, c = numbers
    learned = bncore.learn(TABLE, tiers=[[a], [b, c]], required=[(a, b)], forbidden=[(a, c)])
    assert learned.network.arcs == NUMBERED.arcs
    assert bncore.learn(TABLE, "tan", target=a).network.children(a) == ["1", "2"]
    assert a in bncore.learn(TABLE, columns={a: bncore.Column(use="omit")}).left_out
    assert bncore.learn(TABLE, weights=a).network.nodes == ["1", "2"]
    timed = pd.concat([pd.Series(range(400)), TABLE], axis=1, ignore_index=True)
    assert bncore.learn(timed, time=a).network.nodes == ["1", "2", "3"]
    assert bncore.fit(NUMBERED, TABLE).counts[a].sum() == 400
    assert bncore.cross_validate(TABLE, a, 2).auc(0) > 0.7
    assert bncore.bootstrap(TABLE, 2, seed=1, start=[(a, b)]).strength(a, b) == 1
    assert bncore.permutation_test(TABLE, c, b, given=[a], shuffles=99).p_value == 0.01
    assert bncore.compare({"One": [(a, b)]}, TABLE).loc["One", "arcs"] == 1


@pytest.mark.parametrize(
    "options",
    [
        {"required": ("A", "B")},
        {"required": "A->B"},
        {"required": [{"A", "B"}]},
        {"forbidden": ["AB"]},
        {"start": 3},
        {"tiers": ["A", "B"]},
        {"tiers": "AB"},
        {"max_parents": "2"},
        {"max_parents": -1},
        {"max_parents": True},
        {"prior": "x"},
        {"seed": 1.5},
        {"effort": None},
        {"significance": "5%"},
        {"columns": ["A"]},
        {"weights": np.ones(16)},
        {"watch": print},
        {"max_parent": 2},
    ],
    ids=lambda options: next(iter(options)),
)
def test_a_wrong_option_is_named(options):
    (name,) = options
    with pytest.raises(BncoreError, match=name):
        bncore.learn(CASES, **options)
    with pytest.raises(BncoreError, match=name):
        bncore.bootstrap(CASES, 1, **options)
    with pytest.raises(BncoreError, match=name):
        bncore.cross_validate(CASES, "C", **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bncore.learn("cases.csv"), "read_table"),
        (lambda: bncore.learn(CASES, target="Z"), '"Z"'),
        (lambda: bncore.fit("asia.bif", CASES), "read_network"),
        (lambda: bncore.fit(NET, CASES, priors=1), "priors"),
        (lambda: bncore.fit(NET, CASES, restarts=1.5), "restarts"),
        (lambda: bncore.fit(NET, CASES).intervals("A", 95), "level"),
        (lambda: bncore.compare([NET], CASES), "graphs"),
        (lambda: bncore.bootstrap(CASES, 1, n_jobs=0), "n_jobs"),
        (lambda: bncore.bootstrap(CASES, 1).strength("A", "Z"), '"Z"'),
        (lambda: bncore.sample(NET, 10.0), "rows"),
        (lambda: bncore.approximate(NET, method=["gibbs"]), "method"),
        (lambda: bncore.race(NET, methods=["gibs"]), "gibs"),
        (lambda: bncore.d_separated("asia.bif", "A", "B"), "Network"),
        (lambda: Engine("asia.bif"), "read_network"),
        (lambda: Engine(NUMBERED).query({0: "0", "0": "1"}), "twice"),
        (lambda: Network("asia.bif"), "read_network"),
        (lambda: NET.states(["A"]), "no node"),
        (lambda: NET.remove_arc("A", "C", [1, 2, 3]), "one number for each"),
    ],
)
def test_a_wrong_argument_says_what_is_expected(call, message):
    with pytest.raises(BncoreError, match=message):
        call()
