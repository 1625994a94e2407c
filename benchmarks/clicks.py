"""From a click to the next painted frame with the server's answer"""

import statistics
import sys

from playwright.sync_api import sync_playwright

from benchmarks.timing import header, ms, network_file, row
from tests.driver import App, Server, launch_chromium

CLICKS = 40
STOPWATCH = """() => {
  window.delays = [];
  addEventListener("pointerup", () => {
    const start = performance.now();
    window.answered = () => {
      window.answered = null;
      requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - start)));
    };
  }, true);
}"""
REPORT_NEW_BELIEFS = """{
  const update = view.update.bind(view);
  view.update = (data) => {
    const changed = data.findings.length !== view.data.findings.length;
    update(data);
    if (changed) window.answered?.();
  };
}"""


def median_delay(page, spot, clicks=CLICKS):
    page.evaluate(STOPWATCH)
    for done in range(clicks):
        page.wait_for_timeout(600)
        page.mouse.click(*spot)
        page.wait_for_function(f"delays.length > {done}", polling=250)
    return statistics.median(page.evaluate("delays")) / 1000


def click_delay(app, name, clicks=CLICKS):
    app.open_network(network_file(name))
    node = app.nodes[0]
    if app.view("view.scene.compact"):
        # A large network's states are clicked at full size.
        app.press("Compact")
        app.view("view.scene.moveTo({position: view.scene.boxes.get(argument), scale: 1})", node)
        app.settle()
    app.view(REPORT_NEW_BELIEFS)
    delay = median_delay(app.page, app.locate(node, app.states(node)[0]), clicks)
    app.page.close()
    return delay


def main():
    # The bare component runs under the app's own Streamlit settings, which suit it too.
    bare = sys.executable, "-m", "streamlit", "run", "benchmarks/bare_component.py"
    with sync_playwright() as playwright:
        context = launch_chromium(playwright).new_context(viewport={"width": 1366, "height": 768})
        with Server(*bare, "--server.headless=true", port_flag="--server.port") as server:
            page = context.new_page()
            page.goto(server.url)
            box = page.locator("#bare").bounding_box()
            floor = median_delay(page, (box["x"] + 5, box["y"] + 5))
            page.close()
        header("Network", "Click to repaint", "Bare component", "Ratio")
        with Server() as server:
            for name in ("alarm", "pigs"):
                delay = click_delay(App(context, server.url).open(), name)
                row(name, ms(delay), ms(floor), f"**{delay / floor:.1f}×**")
