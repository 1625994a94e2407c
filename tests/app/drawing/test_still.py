"""The still picture, read back as XML."""

import re
from xml.etree import ElementTree

import pytest
from oracles import sprinkler

import bncore
from bnapp import paths
from bnapp.drawing.still import still_svg
from bnapp.drawing.still.shapes import TONES, colour

SVG = "{http://www.w3.org/2000/svg}"


def example(name):
    return bncore.read_network(paths.EXAMPLES / f"{name}.bn.json")


def picture(net, evidence=None, do=None, **options):
    solution = bncore.decide(net, evidence, do) if net.is_diagram else None
    beliefs = solution.beliefs if solution else bncore.infer(net, evidence, do)
    return ElementTree.fromstring(
        still_svg(net, beliefs, evidence, do, solution=solution, **options)
    )


def texts(element):
    return [each.text for each in element.iter(f"{SVG}text")]


def box(root, name):
    return next(each for each in root.iterfind(".//*[@transform]") if name in texts(each))


def test_bars_are_as_long_as_beliefs_and_findings_are_marked():
    root = picture(sprinkler(), {"Wet": "yes"})
    rain = box(root, "Rain")
    assert "70.8%" in texts(rain)
    track, bars = (
        list(map(float, re.findall(r"h([\d.]+)", rain.find(f"*[@fill='{colour(tone)}']").get("d"))))
        for tone in ("track", "bar")
    )
    assert [bar / track[0] for bar in bars] == pytest.approx([0.708, 0.292], abs=0.002)
    assert box(root, "Wet").find(f"*[@fill='{colour('observed')}']") is not None
    marked = picture(sprinkler(), {"Wet": [1, 0.25]}, {"Rain": "no"})
    assert {"do", "likelihood", "no ×0.25"} <= set(texts(marked))


def test_an_arc_stops_at_its_box_and_goes_around_one_in_its_way():
    net = bncore.Network().add_node("A").add_node("B").add_node("C", parents=["A"])
    root = picture(net.move({"A": (0, 0), "B": (0, 150), "C": (0, 300)}))
    line, head = root.findall(f"{SVG}g/{SVG}path")
    control = float(re.search(r"Q(-?\d+)", line.get("d"))[1])
    assert abs(control) / 2 > 124 / 2
    x, y = map(float, re.findall(r"-?\d+", head.get("d"))[:2])
    assert max(abs(x) / 62, abs(y - 300) / 35) == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("oil-wildcatter", {"★ test", "22.5", "32.5", "best: wait for Result"}),
        ("tracked-object", {"t−1", "0.00 ± 3.00"}),
        ("machine-wear", {"static"}),
        ("rhododendron", {"≈50.0%"}),
    ],
)
def test_every_kind_of_node_is_drawn(name, expected):
    assert expected <= set(texts(picture(example(name))))


def test_the_compact_form_states_findings_and_the_target():
    root = picture(sprinkler().set_target("Rain"), {"Wet": "yes"}, compact=True)
    assert sorted(texts(root)) == sorted([*sprinkler().nodes, "Wet = yes", "target"])
    assert texts(ElementTree.fromstring(still_svg(bncore.Network()))) == []


def test_names_stay_text():
    name = "</svg><b>&\"'"
    root = picture(sprinkler().rename_node("Wet", name).describe(f"{name}\x01"))
    assert name in texts(root)
    assert root.get("aria-label").startswith(name)


def test_alarm_is_small():
    net = example("alarm")
    assert len(still_svg(net, bncore.infer(net))) < 27_000


def test_the_colours_are_those_of_the_canvas():
    theme = (paths.WEB / "canvas/theme.js").read_text("utf-8")
    for tone, pair in TONES.items():
        assert tuple(re.findall(rf'\b{tone}: "(#\w+)"', theme)) == pair
