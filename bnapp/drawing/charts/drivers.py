"""What goes with a target, as vector charts for the Drivers page and the report."""

import re

from bnapp.drawing import driver_words as words
from bnapp.drawing.charts import vector
from bnapp.drawing.charts.colours import AMBER, BLUE, GREY, RED
from bncore import Driver, Drivers, Rate, RowExplanation, Segment
from bncore.errors import counted

NARROW = 410
WIDE = 630
MOST_COLUMNS = 60
_MOST_RANKED = 7
_MOST_STATES = 12
_MOST_CONTRIBUTIONS = 9


def _bar(found: Drivers, rate: Rate) -> vector.Bar:
    low, high = rate.interval
    colour = GREY
    if low > found.overall.rate:
        colour = AMBER
    elif high < found.overall.rate:
        colour = BLUE
    cases = f"(n = {rate.count:,.0f})" if found.state is None else f"of {rate.count:,.0f}"
    note = f"{words.amount(found, rate.rate)} {cases}"
    return vector.Bar(rate.label, rate.rate, rate.interval, note, colour)


def _rates(
    found: Drivers, title: str, rows: list[vector.Bar], span: list[float], width: int
) -> str:
    wording = words.number if found.state is None else vector.as_percent
    overall = found.overall.rate
    return vector.bars(title, rows, "", wording, reference=overall, span=span, width=width)


def ranking(found: Drivers) -> str:
    rows = []
    for place, each in enumerate(found.found[:_MOST_RANKED], 1):
        note, colour = ("gives it away", RED) if each.column in found.giveaways else ("", GREY)
        rows.append(vector.Bar(f"{place}. {each.column}", each.strength, None, note, colour))
    return vector.bars(words.strength(found), rows, width=NARROW)


def _column(found: Drivers, place: int, driver: Driver, span: list[float]) -> str:
    title = f"{place}. {driver.column}: {words.direction(found, driver)}"
    rates = list(driver.rates)
    if len(rates) > _MOST_STATES:
        ends = driver.highest, driver.lowest
        kept = sorted(rates, key=lambda each: (each not in ends, -each.count))[:_MOST_STATES]
        title += f" ({_MOST_STATES} of {len(rates):,} groups)"
        rates = [each for each in rates if each in kept]
    return _rates(found, title, [_bar(found, each) for each in rates], span, NARROW)


def columns(found: Drivers, most: int = MOST_COLUMNS) -> list[str]:
    """One chart for each driver, on a scale that they share but for the give-aways."""
    shown = found.found[:most]
    honest = (each for each in shown if each.column not in found.giveaways)
    span = [end for each in honest for at in (each.highest, each.lowest) for end in at.interval]
    return [_column(found, place, each, span) for place, each in enumerate(shown, 1)]


def _segment(found: Drivers, segment: Segment) -> vector.Bar:
    lines = tuple(re.split("(?<= and) ", segment.label, maxsplit=len(segment.conditions)))
    return _bar(found, segment.whole)._replace(label=lines)


def segments(found: Drivers) -> list[str]:
    span = [end for each in found.highest + found.lowest for end in each.whole.interval]
    return [
        _rates(found, title, [_segment(found, each) for each in own], span, WIDE)
        for title, own in (("Highest", found.highest), ("Lowest", found.lowest))
        if own
    ]


def row(why: RowExplanation, number: int | None) -> str:
    shifts = [
        (words.having(each.node, each.value), each.shift)
        for each in why.contributions[:_MOST_CONTRIBUTIONS]
    ]
    if rest := why.contributions[_MOST_CONTRIBUTIONS:]:
        shifts.append((counted(len(rest), "other column"), sum(each.shift for each in rest)))
    is_share = why.state is not None
    rows = []
    for label, shift in shifts:
        value = 100 * shift if is_share else shift
        size = f"{abs(value):.1f}" if is_share else words.number(abs(value))
        note, colour = (f"+{size}", AMBER) if shift >= 0 else (f"−{size}", BLUE)
        rows.append(vector.Bar(label, value, note=note, colour=colour))
    base, prediction = words.ends(why)
    row_name = "This row" if number is None else f"Row {number:,}"
    title = f"{row_name}: from {base} to {prediction}"
    axis = "Percentage points" if is_share else f"Change in {why.target}"
    return vector.bars(title, rows, axis, words.number, reference=0, width=WIDE)
