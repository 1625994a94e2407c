"""Starting Streamlit's server on an address."""

import socket
from contextlib import suppress

lazy import click
lazy from streamlit.web import cli

from bnapp import paths
from bncore import BncoreError

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def check_address(host: str, port: int | None) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port or 0), family=family).close()
    except OSError as error:
        where = f"{host}, port {port}" if port else host
        raise BncoreError(f"Cannot listen on {where}: {error.strerror}.") from error


def serve(host: str, port: int | None, no_browser: bool) -> None:
    options = [f"--server.address={host}"]
    if port:
        options.append(f"--server.port={port}")
    if no_browser:
        options.append("--server.headless=true")
    if host not in _LOOPBACK:
        # A class reaches the machine by whatever name or address its network gives it.
        options.append("--server.allowedHosts=*")
    with suppress(KeyboardInterrupt, click.Abort):  # Ctrl+C is the usual way to end.
        cli.main(["run", str(paths.SITE / "app.py"), *options], "bnapp", standalone_mode=False)
