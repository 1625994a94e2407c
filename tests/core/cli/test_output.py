"""How the commands end: stopped, piped, or on a full disk."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from driver import ROOT

import bncore

SPRINKLER = ROOT / "assets" / "examples" / "sprinkler.bn.json"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and pipes"),
]

# Sends the signal from inside a chosen function, so that no test depends on timing.
SIGNALLED = """
import os, pathlib, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background shell has it ignored.
import bncore.cli, bncore.cli.tables, bncore.learning.structure
original = {function}
def signalled(*arguments, **options):
    os.kill(os.getpid(), {number})
    return original(*arguments, **options)
{function} = signalled
bncore.cli.main()
"""


def run(*arguments, start=("-m", "bncore"), stdout=subprocess.PIPE):
    command = [sys.executable, *start, *map(str, arguments)]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8", cwd=ROOT, check=False
    )


def run_signalled(function, number, *arguments):
    return run(*arguments, start=("-c", SIGNALLED.format(function=function, number=int(number))))


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "cases.csv"
    bncore.sample(bncore.read_network(SPRINKLER), 500).to_csv(path, index=False)
    return path


@pytest.mark.parametrize(
    ("function", "options"),
    [
        ("bncore.cli.tables.open_table", []),
        ("bncore.learning.structure.learner.find_graph", []),
        ("bncore.learning.structure.learner.find_graph", ["--method", "pc"]),
        ("bncore.learning.structure.learner.find_graph", ["--require", "Cloudy->Rain"]),
    ],
)
def test_a_learn_stopped_before_it_found_anything_saves_nothing(table, function, options):
    output = table.with_name("old.bn.json")
    output.write_text("old")
    result = run_signalled(function, signal.SIGINT, "learn", table, "-o", output, *options)
    assert result.returncode == 130
    assert result.stderr.endswith("Stopped before any arc was found. Nothing was saved.\n")
    assert output.read_text() == "old"


def test_a_learn_stopped_later_keeps_its_graph(table):
    output = table.with_name("new.bn.json")
    function = "bncore.learning.structure.learner.arcs_of"
    result = run_signalled(function, signal.SIGINT, "learn", table, "-o", output)
    assert result.returncode == 0
    assert "stopped early" in result.stderr
    assert bncore.read_network(output).arcs


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing_leaves_the_old_file_and_no_other(tmp_path, number):
    output = tmp_path / "old.bif"
    output.write_text("old")
    result = run_signalled("pathlib.Path.chmod", number, "convert", SPRINKLER, output)
    assert result.returncode == 128 + number
    assert list(tmp_path.iterdir()) == [output]
    assert output.read_text() == "old"


def test_a_network_can_be_piped(table):
    result = run("learn", table, "-o", "/dev/stdout")
    assert len(json.loads(result.stdout)["nodes"]) == 4
    assert "4 nodes" in result.stderr


def test_standard_output_that_appends_to_a_file_keeps_it(tmp_path):
    log = tmp_path / "log"
    log.write_text("before\n")
    with log.open("a") as stream:
        run("sample", SPRINKLER, "-n", 3, "-o", "/dev/stdout", stdout=stream)
    lines = log.read_text().splitlines()
    assert lines[0] == "before"
    assert len(lines) == 5


def test_a_fifo_is_written_to_and_not_replaced(tmp_path):
    fifo = tmp_path / "out.bif"
    os.mkfifo(fifo)
    with os.fdopen(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        run("convert", SPRINKLER, fifo)
        assert "probability" in reader.read()
    assert fifo.is_fifo()


@pytest.mark.parametrize("options", [["-n", 3], ["-n", 5000], ["-o", "/dev/stdout"]])
def test_a_closed_pipe_is_quiet(options):
    reader, writer = os.pipe()
    os.close(reader)
    result = run("sample", SPRINKLER, *options, stdout=writer)
    os.close(writer)
    assert result.stderr == ""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "arguments",
    [
        ["query", SPRINKLER],
        ["sample", SPRINKLER, "-n", 3],
        ["sample", SPRINKLER, "-o", "/dev/full"],
    ],
)
def test_a_full_disk_is_one_line(arguments):
    with Path("/dev/full").open("w") as full:
        result = run(*arguments, stdout=full)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "No space left on device" in line


def test_a_network_files_encoding_can_be_named(tmp_path):
    path = tmp_path / "weather.bif"
    text = "variable 天气 { type discrete [2] {晴, 雨}; } probability (天气) { table .7, .3; }"
    path.write_bytes(text.encode("gbk"))
    assert "天气  晴: 0.7" in run("query", path, "--encoding", "gbk").stdout
