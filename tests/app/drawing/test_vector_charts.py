"""The report's charts, read back as XML."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest

from bnapp.drawing.charts.vector import Bar, Curve, bars, curves


def test_bars_are_to_scale_and_text_stays_text():
    markup = '<img src="x">&'
    rows = [Bar(markup, 0.4, (0.3, 0.5), markup), Bar("b", -0.1), Bar("none", math.nan)]
    figure = ElementTree.fromstring(bars(markup, rows, markup, reference=0.2))
    assert not figure.findall(".//img")
    assert [each.text for each in figure.iter()].count(markup) == 4
    rising, falling = ({k: float(r.get(k)) for k in ("x", "width")} for r in figure.iter("rect"))
    assert rising["width"] == pytest.approx(4 * falling["width"], abs=0.3)
    assert falling["x"] + falling["width"] == pytest.approx(rising["x"], abs=0.2)


def test_a_long_curve_stays_small_and_ends_at_its_ticks():
    x = np.linspace(0, 1, 100_000)
    written = curves("Gains", [Curve("mine", x, x**2), Curve("", [math.nan], [1])], "x", "y")
    assert len(written) < 10_000
    figure = ElementTree.fromstring(written)
    last = figure.find(".//polyline").get("points").split()[-1]
    across, up = (each for each in figure.iter("text") if each.text == "100%")
    assert last == f"{across.get('x')},{up.get('y')}"
