"""A column of dates as its month, weekday and age, against the standard library's calendar."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from dateutil.relativedelta import relativedelta

import bncore
from bncore import BncoreError, Column
from bncore.data import Reading, parse_table, prepare, read_for, with_states_from
from bncore.formats import dump_network, from_json, to_json

ALL = {"day": Column(date_parts=["age", "weekday", "month", "era"])}
MONTH, WEEKDAY, AGE = "day (month)", "day (weekday)", "day (age in years)"


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    hours = pd.to_timedelta(random.integers(0, 24 * 365 * 60, 600), "h")
    day = pd.Series(pd.Timestamp("1960-01-01") + hours)
    busy = (day.dt.day_of_week > 4) ^ (random.random(600) < 0.05)
    return pd.DataFrame({"day": day.mask(day.index == 3), "busy": np.where(busy, "yes", "no")})


@pytest.fixture(scope="module")
def net(table):
    learned = bncore.learn(table, "hill-climb", columns=ALL, required=[(AGE, "busy")])
    return from_json(to_json(learned.network)).network


@pytest.mark.parametrize("unit", ["years", "months", "days"])
def test_the_parts_follow_the_calendar(table, unit):
    on = date(2011, 3, 15)
    choice = Column(date_parts=["month", "weekday", "age"], as_of=on, age_unit=unit)
    prepared = prepare(table, {"day": choice})
    assert not prepared.left_out and "day" not in prepared.cases.names
    assert prepared.frame.iloc[3, :4].isna().all()
    for moment, month, weekday, age, _ in prepared.frame.dropna().itertuples(index=False):
        assert (month, weekday) == (f"{moment:%B}", f"{moment:%A}")
        gap = relativedelta(on, moment.date())
        ages = gap.years, 12 * gap.years + gap.months, (on - moment.date()).days
        if moment.date() <= on:
            assert age == ages[["years", "months", "days"].index(unit)]
        else:
            assert age < 0


def test_the_file_has_the_order_and_the_day(table, net):
    assert net.nodes == ["day", MONTH, WEEKDAY, AGE, "busy"]
    assert net.states(MONTH)[:2] == ["January", "February"]
    assert net.states(WEEKDAY)[::6] == ["Monday", "Sunday"]
    assert net.node(AGE).coding.as_of == f"{table['day'].max():%Y-%m-%d}"
    assert "January" in dump_network(net, "net.net")[0]
    with pytest.raises(BncoreError, match="as_of"):
        from_json(to_json(net).replace(net.node(AGE).coding.as_of, "soon"))


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M", "%d.%m.%Y", "%m/%d/%Y", "%a, %d %b %Y"])
def test_a_second_table_in_any_spelling(table, net, form):
    spelled = table.assign(day=table["day"].dt.strftime(form)).head(200)
    file = read_for(net, parse_table(spelled.to_csv(index=False).encode(), "second.csv", Reading()))
    expected = bncore.predict(net, table.head(200), "busy")
    for second in spelled, file.frame:
        pd.testing.assert_frame_equal(bncore.predict(net, second, "busy"), expected)
    assert bncore.evaluate(net, spelled, "busy").accuracy > 0.85


def test_fitting_and_cross_validation(table, net):
    restated, changed = with_states_from(net, table, prepare(table, ALL).cases, ALL)
    assert not changed
    refitted = bncore.fit(restated, table).network
    assert bncore.predict(refitted, table, "busy").iloc[:, 1].to_numpy() == pytest.approx(
        bncore.predict(net, table, "busy").iloc[:, 1].to_numpy(), abs=0.02
    )
    assert bncore.evaluate(net, bncore.sample(net, 300, seed=0), "busy").accuracy > 0.8
    result = bncore.cross_validate(table, "busy", 2, "chow-liu", columns=ALL)
    assert min(result.accuracy, result.logistic.accuracy) > 0.9


def test_typed_findings(net):
    renamed = net.rename_state(WEEKDAY, "Saturday", "Sat").rename_node(WEEKDAY, "when")
    assert renamed.node("when").state_of("2 March 2024") == "Sat"
    assert net.node(MONTH).state_of(date(2024, 3, 2)) == net.node(MONTH).state_of(3) == "March"
    age = net.node(AGE)
    assert age.state_of("1961-05-05") == age.state_of("58") == age.states[-1]
    with pytest.raises(BncoreError, match="day or the month first"):
        net.node(MONTH).state_of("01/02/2024")
    with pytest.raises(BncoreError, match="Give a date"):
        net.node(MONTH).state_of("spring")


def test_an_age_may_be_continuous(table):
    columns = {"day": Column(date_parts="age", as_of="2020-01-01", use="continuous")}
    net = bncore.learn(table, "hill-climb", columns=columns).network
    assert net.node(AGE).value_of("2000-01-02") == 19
    assert (
        bncore.evaluate(net, table, AGE).actual[0]
        == relativedelta(date(2020, 1, 1), table["day"][0].date()).years
    )
    assert bncore.discretise(net).node(AGE).coding.as_of == "2020-01-01"


def test_bad_input_names_its_cause(table, net):
    problems = bncore.predict(net, pd.DataFrame({"day": ["soon"]}), "busy")["problem"]
    assert '"soon" is not a' in problems[0]
    month = Column(date_parts="month")
    for call, cause in (
        (lambda: prepare(table, {"busy": month}), "does not hold dates"),
        (lambda: prepare(table.assign(n=1), {"n": month}), "holds numbers"),
        (lambda: prepare(table.assign(**{MONTH: 1}), {"day": month}), "has that name"),
        (lambda: Column(date_parts=["year"]), "weekday"),
        (lambda: Column(as_of="2024-01-01"), "for an age"),
        (lambda: Column(date_parts="age", as_of="soon"), "not a date"),
    ):
        with pytest.raises(BncoreError, match=cause):
            call()


def test_learning_for_a_target_keeps_the_parts_that_bear_on_it(table):
    learned = bncore.learn(table, target="busy")
    assert learned.network.nodes == ["day", WEEKDAY, "busy"]
    assert WEEKDAY in learned.network.parents("busy")
    assert bncore.cross_validate(table, "busy", 2).accuracy > 0.9
    for said in (
        {"columns": {"day": Column(date_parts="era")}},
        {"forbidden": [("day", "busy")]},
        {"tiers": [["busy"], ["day"]]},
    ):
        assert bncore.learn(table, target="busy", **said).network.nodes == ["day", "busy"]
