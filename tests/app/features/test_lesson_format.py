import json
import re
from pathlib import Path

import pytest

import bncore
from bnapp import paths
from bnapp.features.lessons import files, markup, staging
from bnapp.features.lessons.probabilities import probability
from bnapp.state.document import Document
from bncore import BncoreError

VERSION_1 = (Path(__file__).parents[2] / "stored/version-1/lesson.toml").read_text("utf-8")
SPRINKLER = bncore.read_network(paths.EXAMPLES / "sprinkler.bn.json")


def source(**keys):
    step = dict.fromkeys(["title", "text", "question", "action", "why"], "x")
    step |= {"network": "sprinkler", "number": 1} | keys
    lines = [f"{key} = {json.dumps(value)}" for key, value in step.items()]
    return "\n".join(["version = 2", 'title = "T"', 'summary = ""', "[[steps]]", *lines]).encode()


def script(**keys):
    return staging.script(files.parse(source(**keys), "own.toml"), 0)


def elements(text):
    if not isinstance(text, str):
        yield text
        for child in text["children"]:
            yield from elements(child)


@pytest.mark.parametrize(
    "words",
    [
        "2*3*4 **b**",
        "$x$, $$y$$ or $5",
        "_a_ `b` \\* \\\\ &amp; <b>",
        "a\\\n  b  \n\n# c\r\n",
    ],
)
def test_version_1_is_plain_text_and_stays_so_when_saved(words):
    literal = json.dumps(f"{words}\\{{P(Rain = yes)}}{words}.")
    text = VERSION_1.replace('"The grass is wet."', literal)
    text = text.replace('["yes", "no"]\nanswer = "yes"', '["*y*", "$n$"]\nanswer = "$n$"')
    lesson = files.parse(text.encode(), "old.toml")
    for each in lesson, files.parse(files.dump(lesson), "new.toml"):
        step = staging.script(each, 1)
        assert step.text == f"{words}\\70.8%{words}."
        assert (step.labels, step.answer) == (["*y*", "$n$"], "$n$")


def test_emphasis_and_formulas_hold_computed_numbers():
    text = script(text=r"*a* **{P(Rain = yes)}** $\frac{P(A = a)}{\value{P(Rain = no)}}$ \{\$").text
    assert [each["tag"] for each in elements(text)][:4] == ["span", "em", "strong", "math"]
    assert markup.plain(text) == "a 50.0% (P(A=a))/(50.0%) {$"
    assert markup.plain(script(text=r"$5% + 6\% \text{a\_b}$").text) == "5%+6%a_b"
    assert script(text="From $5 to $10, or 3 * 4").text == "From $5 to $10, or 3 * 4"


def test_no_markup_runs_or_fetches():
    inert = '<img src=x onerror="f()"> ![a](b.png) [c](d.html) <e:f> &lt;'
    assert script(text=inert).text == inert
    text = script(text=r"$\href{a.html}{b} \style{background:url(c)}{d} \text{<img src=e>}$").text
    assert {name for each in elements(text) for name in each["attributes"]} == {"display"}
    assert {each["tag"] for each in elements(text)} <= {"span", "math", "mrow", "mi", "mtext"}


def test_names_stay_text():
    name = r"*a* $b$ `c` \frac{d}{e"
    assert markup.rich("{x}", lambda _: name) == markup.rich(markup.escaped(name), str) == name
    assert markup.plain(markup.rich(r"$\value{x}$", lambda _: name)) == name


def test_a_probability_in_a_diagram_follows_the_best_policy():
    oil = Document(bncore.read_network(paths.EXAMPLES / "oil-wildcatter.bn.json"))
    # The best policy tests, and drills unless the result is diffuse.
    assert probability("P(Drill = drill)", oil) == pytest.approx(0.59)
    assert probability("P(Oil = dry | Result = diffuse)", oil) == pytest.approx(0.3 / 0.41)


def test_a_probability_may_name_states_with_commas_and_signs():
    net = bncore.Network().add_node("a=b", ["[0, 2)", "<=5|"], table=[[0.3, 0.7]])
    net = net.add_node("a", ["x", "x, y"], ["a=b"], [[0.1, 0.9], [0.6, 0.4]])
    assert probability("P(a = x, y | a=b = [0, 2))", Document(net)) == pytest.approx(0.9)
    assert probability("P(a=b = <=5|, a = x)", Document(net)) == pytest.approx(0.42)


@pytest.mark.parametrize(
    ("keys", "value", "tolerance", "answer"),
    [
        ({"number": 0}, 0, 0, "0"),
        ({"number": 250}, 250, 2.5, "250"),
        ({"number": "70%", "tolerance": "0,05"}, 0.7, 0.05, "70.0%"),
        ({"number": "P(Rain = yes | Cloudy = yes)"}, 0.8, 0.01, "80.0%"),
        ({"number": "P(Rain = yes, Sprinkler = on)"}, 0.09, 0.009, "9.0%"),
    ],
)
def test_a_numeric_answer(keys, value, tolerance, answer):
    step = script(**keys)
    assert (step.numeric["value"], step.numeric["tolerance"]) == pytest.approx((value, tolerance))
    assert step.answer == answer


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"number": "many"}, "step 1 number: “many” is not a number"),
        ({"number": "inf"}, "finite"),
        ({"tolerance": -1}, "step 1 tolerance"),
        ({"number": "70%", "tolerance": 2}, "pass any probability"),
        ({"watch": "P(Rain = yes)"}, "either `watch`"),
        ({"text": r"$\fraq{a}{b}$"}, r"no command \fraq"),
        ({"text": r"$\frac{a}$"}, "two parts"),
        ({"text": r"$\frac{a}{b$"}, "no partner"),
        ({"text": f"${'{' * 50}x{'}' * 50}$"}, "too deeply"),
        ({"text": f"{'*' * 100}x{'*' * 100}"}, "too deeply"),
        ({"text": "$a^$"}, "“a^” cannot be read"),
        ({"text": r"$\def\a{\a\a}\a$"}, "may not define"),
        ({"text": f"${'x' * 1001}$"}, "1,000 characters"),
        ({"network": "absent.bif"}, 'no file "absent.bif"'),
    ],
)
def test_a_fault_is_named(keys, message):
    with pytest.raises(BncoreError, match=re.escape(message)):
        script(**keys)


def test_a_later_version_is_refused():
    with pytest.raises(BncoreError, match="version 3"):
        files.parse(b"version = 3\nnovelty = 1", "own.toml")


def test_a_network_comes_from_beside_the_lesson_and_nowhere_else(tmp_path):
    folder = tmp_path / "course"
    folder.mkdir()
    lesson = folder / "own.toml"
    outside = tmp_path / "outside.bn.json"
    bncore.write_network(SPRINKLER, outside)
    bncore.write_network(SPRINKLER.rename_node("Wet grass", "Wet"), folder / "garden.xml")
    (folder / "link.bn.json").symlink_to(outside)
    lesson.write_bytes(source(network="garden.xml", number="P(Rain = yes)"))
    alone = files.parse(files.dump(files.read(lesson)), "alone.toml")
    assert staging.script(alone, 0).answer == "50.0%"
    for name in "../outside.bn.json", "..\\outside.bn.json", str(outside), "link.bn.json":
        lesson.write_bytes(source(network=name))
        with pytest.raises(BncoreError, match=r"is a path|no file"):
            files.read(lesson)


def test_every_lesson_is_saved_whole():
    odd = SPRINKLER.rename_node("Rain", "''' \"\"\" \\' é")
    own = files.parse(source(), "own.toml")
    own.networks["sprinkler"] = odd
    for lesson in [own, *files.catalogue()[0]]:
        again = files.parse(files.dump(lesson), "again.toml")
        assert again.networks == lesson.networks
        for step, saved in zip(lesson.steps, again.steps, strict=True):
            assert saved.model_dump() == step.model_dump()
            assert saved.after.model_dump() == step.after.model_dump()
