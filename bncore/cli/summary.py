"""What goes with a target, in a few lines for a terminal."""

from bncore.data.literals import percent, significant
from bncore.learning.drivers.results import Drivers, Rate

_MOST_LISTED = 5


def drivers_summary(found: Drivers) -> str:
    def figure(rate: Rate) -> str:
        return significant(rate.rate, 3) if found.state is None else percent(rate.rate)

    cases = f"{found.overall.count:,.0f} cases"
    if found.state is None:
        opening = f"{found.target} averages {figure(found.overall)} over {cases}."
    else:
        opening = f"{found.target} is {found.state} in {figure(found.overall)} of {cases}."
    strongest = found.found[:_MOST_LISTED]
    if not strongest:
        return f"{opening} No single column goes with it more than chance would."
    width = max(len(each.column) for each in strongest)
    lines = [
        f"  {each.column:{width}}  from {figure(each.lowest)} ({each.lowest.label}) "
        f"to {figure(each.highest)} ({each.highest.label})"
        for each in strongest
    ]
    closing = (
        "These are associations in the table, each column taken alone, and need not be causes."
    )
    return "\n".join([f"{opening} It goes most with:", *lines, closing])
