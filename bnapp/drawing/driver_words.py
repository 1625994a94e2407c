"""What goes with a target, in plain words. The Drivers page and the report both say these."""

from bnapp.drawing.figures import listed
from bncore import Driver, Drivers, Network, Rate, RowExplanation, Segment
from bncore.data import percent, significant
from bncore.errors import counted

RANKED = "The columns, strongest first"
SEGMENTS = "Where it is highest and lowest"
ROW = "Why one row got its prediction"
CAVEATS = "How far to trust this"


def subject(found: Drivers | RowExplanation) -> str:
    return found.target if found.state is None else f"{found.target} = {found.state}"


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else significant(value)


def amount(found: Drivers | RowExplanation, value: float) -> str:
    """A rate or a mean of the target."""
    return number(value) if found.state is None else percent(value)


def _measure(found: Drivers) -> str:
    return "mean" if found.state is None else "rate"


def title(found: Drivers) -> str:
    rate = amount(found, found.overall.rate)
    cases = counted(round(found.overall.count), "case")
    if found.state is None:
        return f"{found.target} averages {rate} over {cases}"
    return f"{subject(found)} in {rate} of {cases}"


def _contrast(found: Drivers, driver: Driver) -> str:
    def at(rate: Rate) -> str:
        return f"{amount(found, rate.rate)} for “{rate.label}”"

    return f"{at(driver.highest)}, against {at(driver.lowest)}"


def headline(found: Drivers) -> str:
    honest = [each for each in found.found if each.column not in found.giveaways]
    aside = "Give-aways aside, it" if found.giveaways else "It"
    if honest:
        first, *others = honest
        words = f"{aside} goes most with {first.column}: {_contrast(found, first)}."
        if others:
            words += f" After that: {listed(each.column for each in others[:3])}."
    elif found.highest or found.lowest:
        words = "No column predicts it by itself, but some do together."
    elif found.giveaways:
        return "Give-aways aside, nothing in this table predicts it."
    else:
        guess = amount(found, found.overall.rate)
        return f"Nothing in this table predicts it. For any case, the best guess is {guess}."
    if found.highest:
        top = found.highest[0]
        words += f" It reaches {amount(found, top.whole.rate)} where {top.label}."
    return f"{words} These are associations, which need not be causes."


def notes(found: Drivers) -> list[str]:
    """Where nothing was found, the first note says so, and the headline has said that."""
    return found.notes if found.found or found.highest or found.lowest else found.notes[1:]


def giveaway(column: str, reason: str) -> str:
    return (
        f'"{column}" gives the answer away: {reason}. If it is known only afterwards, or is the '
        "same thing under another name, leave it out."
    )


def strength(found: Drivers) -> str:
    """What the ranking measures."""
    varying = f"the rank of {found.target}" if found.state is None else f"“{subject(found)}”"
    return f"Variation in {varying} that each accounts for"


def direction(found: Drivers, driver: Driver) -> str:
    if driver.column in found.giveaways:
        return "gives the answer away"
    if driver.direction in ("rises", "falls"):
        return f"the {_measure(found)} {driver.direction} as it goes up"
    return f"highest for “{driver.highest.label}”, lowest for “{driver.lowest.label}”"


def key(found: Drivers) -> str:
    measure = _measure(found)
    return (
        f"Each bar is the {measure} of {subject(found)} in a group, with its 95% interval and its "
        f"number of cases. The dashed line is the overall {measure}; amber is clearly above it, "
        "and blue clearly below."
    )


def by_chance(found: Drivers) -> str:
    names = [each.column for each in found.ranked if each.direction == "none"]
    if not names:
        return ""
    tried = counted(len(found.ranked), "column")
    return f"No different from chance, allowing for the {tried} tried: {listed(names, 30)}."


def _is_flattered(found: Drivers, segment: Segment) -> bool:
    low, high = segment.whole.interval
    unseen = segment.held_out.rate
    return unseen < low if segment in found.highest else unseen > high


def about_segments(found: Drivers) -> str:
    if not (found.highest or found.lowest):
        return "No segment stands out from chance."
    words = (
        f"Each bar is the {_measure(found)} among all of a segment's cases. The segments were "
        "found in half of the cases, and the other half confirmed each of their conditions."
    )
    for segment in found.highest + found.lowest:
        if _is_flattered(found, segment):
            words += (
                f" Where {segment.label}, that half had {amount(found, segment.held_out.rate)}, "
                "which is the better guess for new cases."
            )
    return words


def having(column: str, value: str) -> str:
    return f"{column} {value}" if value.startswith(("< ", "≥ ")) else f"{column} = {value}"


def ends(why: RowExplanation) -> tuple[str, str]:
    """The base and the prediction, each marked if it was sampled."""
    base = ("" if why.base_is_exact else "≈ ") + amount(why, why.base)
    prediction = ("" if why.exact else "≈ ") + amount(why, why.prediction)
    return base, prediction


def about_row(why: RowExplanation) -> str:
    base, prediction = ends(why)
    predicted = f"a chance of {prediction} that {subject(why)}"
    if why.state is None:
        predicted = f"{why.target} at {prediction}"
    words = f"The network predicts {predicted}, against {base} for a case of which it knows nothing"
    if not (why.exact and why.base_is_exact):
        words += " (≈ marks a sampled figure)"
    if not why.contributions:
        return f"{words}. It makes use of none of this row's values."
    return f"{words}. The bars are estimates of each value's part in the difference."


def caveats(found: Drivers, network: Network | None) -> list[str]:
    target = found.target
    said = [
        f"These are associations. Changing a column need not change {target}: something else may "
        f"lie behind both, or {target} may be the cause.",
        "The ranking takes each column alone, so columns that say much the same all rank high.",
    ]
    parents = network.node(target).parents if network and network.node(target).additive else ()
    if parents:
        said.append(
            f"In the network, every arc into {target} points that way because the method assumes "
            f"it, not because the data show it. They come from {listed(parents, 30)}."
        )
    unconfirmed = network.unconfirmed_arcs if network else ()
    if dashed := [arc for arc in unconfirmed if not (parents and arc[1] == target)]:
        said.append(
            f"The data could not settle the direction of {counted(len(dashed), 'arc')}, "
            f"drawn dashed: {listed(map(' → '.join, dashed), 30)}."
        )
    said += [f'"{name}" was not looked at: {why}.' for name, why in [*found.left_out.items()][:5]]
    if rest := [*found.left_out][5:]:
        said.append(f"Also left out: {listed(rest)}.")
    return said
