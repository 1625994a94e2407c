import socket
import subprocess
import sys

import pytest
from driver import ROOT, Server

COUNT_REQUESTS = "window.asked = 0; navigator.storage.persist = async () => ++window.asked"
# The usual port is one of the test's own, in place of 8501.
LAUNCH = """
import sys
from streamlit import config
from bnapp import launcher
usual = config._config_options_template["server.port"]
usual.default_val = int(sys.argv[1])
usual.set_value(usual.default_val)
launcher.launch(no_browser=True)
"""


def test_edits_outlast_the_server_and_the_tab_and_the_first_click_counts(visit):
    with Server() as server:
        watcher = visit(url=server.url)
        app = visit(url=server.url)
        app.page.evaluate(f"() => {{ {COUNT_REQUESTS} }}")
        app.click("Wet grass", "yes")
        assert app.page.evaluate("asked") == 1
        server.__exit__()
        app.see("The server is not answering. The beliefs shown are stale")
        surface = app.canvas.locator(".surface")
        assert "grayscale" in surface.evaluate("it => getComputedStyle(it).filter")
        app.page.mouse.click(*app.locate("Rain", "yes"))
        app.see("1 change is kept in this browser")
        app.page.wait_for_function("document.documentElement.bnKept()")
        app.page.goto("about:blank")

        server.__enter__()
        # Streamlit enables its buttons when it has reconnected.
        watcher.replace_network(lambda: watcher.press("New"))
        assert watcher.nodes == [] and not watcher.page.get_by_text("are stale").count()
        # A second application of the click would retract it.
        for _ in range(2):
            assert app.open().belief("Sprinkler", "on") == pytest.approx(0.194499, abs=1e-6)


def test_a_busy_port_is_named_in_the_terminal_and_in_the_page(app, visit):
    with socket.create_server(("127.0.0.1", 0)) as occupant:
        usual = occupant.getsockname()[1]
        command = [sys.executable, "-c", LAUNCH, str(usual)]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
            try:
                greeting = next(line for line in process.stdout if "workbench is at" in line)
                assert process.stdout.readline().startswith(f"Port {usual} is busy")
                url = greeting.split()[4].rstrip(".")
                moved = visit(url=url, beside=app)
                moved.see(f"Port {usual} was busy, so the app is on port")
                moved.click("Rain", "yes")
            finally:
                process.kill()
    app.page.bring_to_front()
    app.press("Open")
    app.see(f"also keeps work for port {url.rpartition(':')[2]}")
