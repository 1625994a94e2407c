import csv

from driver import App, Player

from bnapp.runtime import server

READINGS = [
    *[(text, True, 0.7) for text in ("0.7", ".7", "0,7", "70%", " 70 % ", "70", "7/10", "７０％")],
    *[(text, True, None) for text in ("", "most", "0.7.1", "170", "-0.1", "1/0", "7/2")],
    ("0,700", True, 0.7),
    ("1", True, 1),
    ("1e-5", True, 0.00001),
    ("70", False, 70),
    ("−1,5", False, -1.5),
    ("1,200.5", False, 1200.5),
    ("1.200,5", False, 1200.5),
    ("1,200", False, None),
]


def check_typed_numbers(page):
    module = f"await import('/{server.web_address()}/lessons/numeric.js')"
    read = f"""async (cases) => {{
        const {{ readNumber, isWithin }} = {module};
        const edge = {{ value: 0.7, tolerance: 0.02, isProbability: true }};
        return [
            cases.map(([text, isProbability]) => readNumber(text, isProbability).value ?? null),
            ["0.72", "68%", "0.7201", ""].map((text) => isWithin(text, edge)),
        ];
    }}"""
    values, verdicts = page.evaluate(read, READINGS)
    assert values == [value for *_, value in READINGS]
    assert verdicts == [True, True, False, False]


def test_a_lesson_is_made_handed_out_and_marked(visit, tmp_path):
    app = visit("/lessons")
    page = app.page
    check_typed_numbers(page)
    app.press("Make a lesson")
    Player(app, "maker").wait_until("true").click("Wet grass", 0)
    page.get_by_label("Set the scene").fill(r"*Wet* <img src=x> $\frac{a}{b}$")
    app.press("A number")
    page.get_by_label("Tolerance").wait_for()
    page.get_by_label("Node asked about").select_option("Rain")
    app.settle().page.wait_for_function("document.documentElement.bnLessonsKept()")
    app.reload().page.locator(".maker .preview mfrac").wait_for()
    app.press("Save or export")
    exported = app.download("Page (HTML)", tmp_path)

    student = App(page.context, exported.as_uri()).page
    student.goto(exported.as_uri())
    assert student.locator(".lesson em").inner_text() == "Wet"
    assert student.locator(".lesson mfrac").count() and not student.locator(".lesson img").count()
    for guess, verdict in ("0,71", ".right"), ("5%", ".other"):
        student.get_by_label("Your guess").fill(guess)
        student.keyboard.press("Enter")
        assert "70.8%" in student.locator(f".verdict{verdict}").inner_text()
        student.get_by_role("button", name="Again").click()
    student.get_by_text("Download my answers").click()
    student.get_by_label("Your name").fill("=Zoë")
    with student.expect_download() as started:
        student.keyboard.press("Enter")
    started.value.save_as(tmp_path / "zoe.json")
    student.close()

    page.keyboard.press("Escape")
    app.press("All lessons")
    app.press("Collect answers")
    app.see("or a zip of them")
    page.locator("input[type=file]").set_input_files([tmp_path / "zoe.json", exported])
    app.see("is not a file of answers")
    with app.download("Spreadsheet (CSV)", tmp_path).open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1:] == [["'=Zoë", "1", "1", "1", "0,71", "1"]]
