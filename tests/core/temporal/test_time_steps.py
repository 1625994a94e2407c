"""What a network learns about time, and keeps."""

import numpy as np
import pandas as pd
import pytest

import bncore
from bnapp.state import operations
from bnapp.state.document import Document
from bnapp.state.workspace import Workspace
from bncore import BncoreError, Network
from bncore.data.encode.sequences import date_column, findings_by_step, timetable
from bncore.formats import native
from bncore.model.scenario import Scenario

RAIN = (
    Network()
    .add_node("Rain", table=[0.5, 0.5])
    .add_node("Umbrella", parents=["Rain"], table=[[0.9, 0.1], [0.2, 0.8]])
    .add_lagged_arc("Rain", "Rain", [[0.8, 0.2], [0.1, 0.9]])
)
TEMP = (
    Network()
    .add_continuous_node("Temp", intercept=8, sd=0.1)
    .add_lagged_arc("Temp", "Temp", [2.8, 0.8, 1.5])
)


def fitted_to(net, times, sequences=1):
    table = bncore.sample_sequences(net, len(times), sequences, seed=0)
    table["step"] = np.tile(times, sequences)
    fitted = bncore.fit(net, table, time="step", sequence="sequence").network
    return native.parse(native.dump(fitted)).network, table


def places(net, times):
    table = pd.DataFrame({"when": times, "Rain": "yes"})
    (steps,) = findings_by_step(net, table, timetable(table, "when", None, net.time_step)).values()
    return [place for place, step in enumerate(steps) if step]


DAYS = pd.date_range("2024-01-01", periods=60)
WORKING_DAYS = pd.bdate_range("2024-01-01", periods=60)


@pytest.mark.parametrize(
    ("learned_from", "times", "expected"),
    [
        (DAYS, ["2024-05-01", "2024-05-03", "2024-05-05"], [0, 2, 4]),
        (DAYS, ["2024-05-01 08:00", "2024-05-03 17:30"], [0, 2]),
        (DAYS, ["2024-05-01", "2024-06-01"], [0, 31]),
        (DAYS, WORKING_DAYS[:16].tolist(), [d for d in range(22) if d % 7 < 5]),
        (DAYS, [1, 3, 5], [0, 2, 4]),
        (WORKING_DAYS, ["2024-05-03", "2024-05-06", "2024-05-08"], [0, 1, 3]),
        (pd.date_range("2024-01-01", periods=60, freq="h"), ["2024-05-01", "2024-05-02"], [0, 24]),
        (pd.date_range("2020-01-01", periods=60, freq="MS"), ["2024 Q1", "2024 Q2"], [0, 3]),
        (np.arange(0, 300, 5), [10, 20, 40], [0, 2, 6]),
    ],
)
def test_a_second_table_is_laid_out_on_the_networks_step(learned_from, times, expected):
    assert places(fitted_to(RAIN, learned_from)[0], times) == expected


@pytest.mark.parametrize(
    ("learned_from", "times", "message"),
    [
        (DAYS, ["2024-05-01 08:00", "2024-05-01 09:00"], "steps of 1 day"),
        (DAYS[::7], ["2024-05-01", "2024-05-04"], "steps of 1 week"),
        (WORKING_DAYS, ["2024-05-03", "2024-05-04"], "2024-05-04 is a Saturday"),
    ],
)
def test_times_off_the_networks_step_are_refused(learned_from, times, message):
    with pytest.raises(BncoreError, match=message):
        places(fitted_to(RAIN, learned_from)[0], times)


def test_a_second_fit_keeps_the_step_if_it_can():
    daily, table = fitted_to(RAIN, DAYS)
    assert bncore.fit(daily, table[::2], time="step").network.time_step == daily.time_step
    hourly = table.assign(step=pd.date_range("2024-01-01", periods=60, freq="h"))
    with pytest.warns(bncore.BncoreWarning, match="was 1 day, and is now 1 hour"):
        bncore.fit(daily, hourly, time="step")


@pytest.mark.parametrize("blanks", [0, 0.1])
def test_with_one_sequence_the_first_step_is_like_any_other(blanks):
    for net in TEMP, RAIN:
        table = bncore.sample_sequences(net, 500, seed=0)
        name = net.nodes[0]
        gappy = table.assign(
            **{name: table[name].mask(np.random.default_rng(1).random(500) < blanks)}
        )
        first = bncore.fit(net, gappy, time="step").network.node(name).table
        if net is TEMP:
            assert first == pytest.approx([table[name].mean(), table[name].std()], abs=0.1)
        else:
            assert first[0] == pytest.approx((table[name] == "yes").mean(), abs=0.02)


@pytest.mark.parametrize("sequences", [12, 80])
def test_sequences_that_all_begin_alike_keep_their_beginning(sequences):
    net, _ = fitted_to(TEMP, np.arange(40), sequences)
    assert net.coefficients("Temp") == pytest.approx([8, 0.1], abs=0.08)


def workspace(net, *findings):
    return Workspace(Document(net, timeline=tuple(map(Scenario, findings))))


@pytest.mark.parametrize("sequences", [1, 80])
def test_removing_the_last_lagged_arc_keeps_the_usual_level(sequences):
    net, table = fitted_to(TEMP, np.arange(200), sequences)
    work = workspace(net, {"Temp": 9.0})
    operations.remove_lagged_arc(work, "Temp", "Temp")
    expected = table["Temp"].mean(), table["Temp"].std()
    assert work.network.coefficients("Temp") == pytest.approx(expected, abs=0.35)
    assert work.document.timeline[0].evidence == {"Temp": 9}
    net, table = fitted_to(RAIN, np.arange(200), sequences)
    share = (table["Rain"] == "yes").mean()
    assert net.remove_lagged_arc("Rain", "Rain").cpt("Rain")[0] == pytest.approx(share, abs=0.01)


def test_a_change_of_kind_keeps_the_persistence_and_the_timeline():
    work = workspace(TEMP, {"Temp": 8.0}, {}, {"Temp": 20.0})
    operations.change_kind(work, "Temp", "discrete")
    lowest, *_, highest = work.network.states("Temp")
    assert [step.evidence.get("Temp") for step in work.document.timeline] == [lowest, None, highest]
    assert work.network.later("Temp").table[[0, -1], [0, -1]].min() > 0.55
    operations.change_kind(work, "Temp", "continuous")
    assert work.network.later("Temp").table[1] == pytest.approx(0.75, abs=0.1)
    assert work.document.timeline[2].evidence["Temp"] > 16


def test_only_the_chosen_columns_are_read_and_each_must_be_there():
    table = pd.DataFrame({"Umbrella": ["yes"], "Rain": ["drizzle"]})
    assert findings_by_step(RAIN, table, None, ["Umbrella"]) == {"": [{"Umbrella": "yes"}]}
    with pytest.raises(BncoreError, match='no column for "Rain"'):
        findings_by_step(RAIN, table[["Umbrella"]], None, ["Umbrella", "Rain"])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["discrete", "continuous"])
def test_particle_errors_match_the_spread_over_seeds(kind):
    if kind == "discrete":
        net, name = RAIN.set_cpt("Rain", [[0.99, 0.01], [0.01, 0.99]], later=True), "Rain"
    else:
        slow = TEMP.set_cpt("Temp", [14, 3]).set_cpt("Temp", [0, 1, 0.1], later=True)
        net, name = slow.add_continuous_node("Reading", ["Temp"], 0, 1, 2), "Temp"
    findings = bncore.sample_sequences(net, 30, seed=1)[net.nodes[1:]].to_dict("records")
    exact = bncore.track(net, findings).array(name)[10:, 0]
    misses, stated = [], []
    for seed in range(40):
        run = bncore.particle_filter(net, findings, 1000, seed)
        misses.append(run.array(name)[10:, 0] - exact)
        stated.append(
            [next(iter(a.standard_errors[name].values())) for a in run.approximations[10:]]
        )
    assert np.sqrt(np.square(stated).mean() / np.square(misses).mean()) == pytest.approx(
        1.05, abs=0.25
    )


@pytest.mark.slow
def test_cross_validation_does_not_predict_a_row_from_its_neighbours():
    random = np.random.default_rng(0)
    patients = pd.DataFrame(random.integers(4, size=(20, 4)), columns=list("abcd"))
    patients["ill"] = [0, 1] * 10
    table = patients.loc[patients.index.repeat(30)].reset_index(names="patient")
    table["day"] = np.tile(np.arange(30), 20)
    assert bncore.cross_validate(table.drop(columns=["patient", "day"]), "ill").accuracy > 0.8
    assert bncore.cross_validate(table, "ill", time="day", sequence="patient").accuracy < 0.7
    series = table.drop(columns="patient").assign(day=range(600))
    assert bncore.cross_validate(series, "ill", time="day").accuracy < 0.7


def test_a_daily_model_finds_the_dates_and_compare_refuses_its_lags():
    daily, table = fitted_to(RAIN, DAYS)
    assert (date_column(daily, table), date_column(RAIN, table)) == ("step", None)
    with pytest.raises(BncoreError, match="lagged arcs"):
        bncore.compare({"daily": daily}, table[daily.nodes])
