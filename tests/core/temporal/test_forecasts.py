"""The steps after the findings: their beliefs, and their dates."""

import pandas as pd
import pytest

import bncore
from bncore.data import timetable
from bncore.errors import NotExactError


@pytest.mark.parametrize("method", [bncore.track, bncore.smooth])
def test_only_the_forecast_of_an_observed_mixed_sequence_is_sampled(method):
    net = bncore.Network().add_node("Mode").add_lagged_arc("Mode", "Mode", [[0.9, 0.1], [0.2, 0.8]])
    net = net.add_continuous_node("X", parents=["Mode"])
    net = net.add_lagged_arc("X", "X", [[10, 0.5, 1], [0, 0.5, 1]])
    findings = [{"Mode": "no", "X": 1.0}, {"Mode": "yes", "X": 12.0}]
    timeline = method(net, findings, 2)
    assert [step.exact for step in timeline] == [True, True, False, False]
    assert not timeline.exact
    assert timeline.log_evidence == method(net, findings).log_evidence
    assert timeline.array("X")[:, 0] == pytest.approx([1, 12, 15, 15.8], abs=0.25)
    assert method(net, [*findings, {}], 1).to_frame().equals(timeline.to_frame())
    with pytest.raises(NotExactError):
        method(net, [{}, *findings], 2)


@pytest.mark.parametrize(
    ("times", "labels"),
    [
        (["2024-03-01", "2024-02-27", "2024-02-28"], ["2024-02-27", "2024-03-02"]),
        (["2023-11-30", "2023-12-31", "2024-01-31"], ["2023-11", "2024-03"]),
        (["2024-01-01 23:00", "2024-01-01 23:30"], ["2024-01-01 23:00", "2024-01-02 01:00"]),
        (["09:00:10", "09:00:20"], ["09:00:10", "09:00:50"]),
        ([1990, 1995], ["1990", "2010"]),
        (pd.bdate_range("2024-01-04", periods=20), ["2024-01-04", "2024-01-10"]),
    ],
)
def test_the_calendar_runs_through_gaps_and_past_the_table(times, labels):
    calendar = timetable(pd.DataFrame({"When": times}), "When").calendar("")
    assert [calendar.label(0), calendar.label(4)] == labels
