import sys

import pytest
from driver import Server

import bncore
from bnapp import examples


def test_work_and_table_survive_a_server_restart(visit):
    with Server() as server:
        app = visit(url=server.url)
        app.go("Data").press("Sample")
        app.see("10,000 rows")
        app.go("Network").click("Wet grass", "yes")
        server.restart()
        # The tab has not been refreshed, and its first click must still count.
        assert app.click("Rain", "yes").belief("Sprinkler", "on") == pytest.approx(0.194499, 1e-5)
        server.restart()
        assert app.reload().belief("Sprinkler", "on") == pytest.approx(0.194499, 1e-5)
        app.go("Data").see("Simulated from Sprinkler")


def test_users_do_not_see_each_others_work(visit):
    first = visit().add_node("Secret", 90, 70)
    second = visit()
    assert "Secret" in first.nodes and "Secret" not in second.nodes


def test_two_tabs_do_not_overwrite_each_other(visit):
    first = visit().add_node("Both", 90, 70)
    second = visit(beside=first).add_node("Second", 820, 70)
    first.add_node("First", 90, 480)
    assert first.reload().nodes[4:] == ["Both", "First"]
    assert second.reload().nodes[4:] == ["Both", "Second"]


def test_a_replaced_model_can_be_reopened_after_a_refresh(app):
    app.add_node("Mine", 90, 70).example("Asia").reload()
    app.press("Open")
    app.replace_network(lambda: app.press("Sprinkler", within=".recent"))
    assert "Mine" in app.nodes


def test_a_file_on_the_command_line_opens_once(visit, tmp_path):
    file = tmp_path / "asia.bn.json"
    bncore.write_network(examples.network("Asia"), file)
    with Server(sys.executable, "-m", "bnapp", file, "--no-browser") as server:
        app = visit(url=server.url).click("Smoker", "yes")
        assert app.reload().belief("Smoker", "yes") == 1


def test_streamlit_run_serves_a_deep_link(visit):
    command = sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"
    with Server(*command, port_flag="--server.port") as server:
        app = visit("/learn", url=server.url)
        app.see("Learning needs a table")
        assert "Rain" in app.go("Network").nodes
