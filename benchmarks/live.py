"""The live page: an update beside bayesjs, the file's size, and a click beside the app's"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import bnapp
import bncore
from benchmarks.clicks import REPORT_NEW_BELIEFS, click_delay, median_delay
from benchmarks.timing import header, ms, network, row
from tests.driver import App, Server, launch_chromium

BESIDE_PEER = ("asia", "child", "alarm")
ALONE = ("hepar2", "andes", "pigs", "munin2", "barley")
CHANGES = 15
CLICKS = 12


def questions(net):
    """Findings on a tenth of the nodes, from sampled cases, as (node, state) by number."""
    random = np.random.default_rng(0)
    cases = bncore.sample(net, CHANGES + 1, seed=0)
    codes = np.array([cases[name].cat.codes for name in net.nodes]).T.tolist()
    count = max(1, round(len(net.nodes) / 10))
    return [
        [(node, case[node]) for node in random.permutation(len(case))[:count].tolist()]
        for case in codes
    ]


def update(net, folder, with_peer):
    job = {
        "program": bncore.portable(net).program,
        "names": net.nodes,
        "states": list(map(net.states, net.nodes)),
        "questions": questions(net),
        "withPeer": with_peer,
    }
    command = ["node", Path(__file__).with_suffix(".mjs")]
    return json.loads(subprocess.check_output(command, cwd=folder, input=json.dumps(job).encode()))


def updates(folder):
    header("Network", "File", "Update", "bayesjs", "Ratio", "Largest difference")
    for name in BESIDE_PEER + ALONE:
        net = network(name)
        page = folder / f"{name}.html"
        bnapp.write_live_page(net, page)
        found = update(net, folder, name in BESIDE_PEER)
        peer = ["", "", ""]
        if seconds := found.get("peerSeconds"):
            peer = [ms(seconds), f"**{seconds / found['seconds']:,.0f}×**", f"{found['gap']:.0e}"]
        row(name, f"{page.stat().st_size / 1000:,.0f} kB", ms(found["seconds"]), *peer)


def page_delay(context, file, name):
    """The same state as `click_delay` clicks, at the same size."""
    tab = App(context, file.as_uri())
    tab.page.goto(tab.url)
    tab.canvas = tab.page.locator(".canvas")
    node = network(name).nodes[0]
    if tab.view("view.scene.compact"):
        tab.page.get_by_role("button", name="Compact").click()
        tab.view("view.scene.moveTo({position: view.scene.boxes.get(argument), scale: 1})", node)
    tab.page.wait_for_timeout(600)
    tab.view(REPORT_NEW_BELIEFS)
    spot = tab.at(**tab.view("view.scene.locate(argument, 0)", node))
    delay = median_delay(tab.page, spot, CLICKS)
    tab.page.close()
    return delay


def clicks(folder):
    header("Network", "Click to repaint", "In the app", "Ratio")
    with sync_playwright() as playwright, Server() as server:
        size = {"width": 1366, "height": 768}
        # Playwright waits by evaluating text, which the live page's policy bars.
        context = launch_chromium(playwright).new_context(viewport=size, bypass_csp=True)
        for name in ("alarm", "pigs"):
            live = page_delay(context, folder / f"{name}.html", name)
            app = click_delay(App(context, server.url).open(), name, CLICKS)
            row(name, ms(live), ms(app), f"**{app / live:.1f}×**")


def main():
    if not (npm := shutil.which("npm")):
        sys.exit("This benchmark needs Node.js, with npm.")
    with tempfile.TemporaryDirectory() as folder:
        install = [npm, "install", "--silent", "--ignore-scripts", "--prefix", folder, "bayesjs"]
        subprocess.run(install, check=True)
        updates(Path(folder))
        print()
        clicks(Path(folder))
