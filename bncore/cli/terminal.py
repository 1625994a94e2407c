"""What the commands share: messages, progress, and checks on their arguments."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from bncore.errors import BncoreError
from bncore.watch import Watch


def tell(message: object) -> None:
    typer.echo(message, err=True)


@contextmanager
def progress(stoppable: bool = False) -> Iterator[Watch]:
    """A bar on a terminal. If `stoppable`, Ctrl+C ends the work early and keeps its result."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=1)
        watch = Watch(lambda done, activity: bar.update(task, completed=done, description=activity))

        def stop(*_: object) -> None:
            watch.stop.set()
            signal.signal(signal.SIGINT, usual)

        usual = signal.signal(signal.SIGINT, stop if stoppable else signal.default_int_handler)
        try:
            yield watch
        finally:
            signal.signal(signal.SIGINT, usual)


def check_output(output: Path | None, *inputs: Path) -> None:
    if output and output.resolve() in [path.resolve() for path in inputs]:
        raise BncoreError(f'"{output}" is also the input. Choose another name for the output.')
    if output and not output.parent.is_dir():
        raise BncoreError(f'Cannot write "{output}": there is no folder "{output.parent}".')


def split_pairs(texts: list[str] | None, sign: str, names: list[str]) -> list[tuple[str, str]]:
    """Split each text at `sign`, where the left side is a name: names may hold the sign too."""
    pairs = []
    for text in texts or []:
        parts = text.split(sign)
        splits = [
            (sign.join(parts[:n]).strip(), sign.join(parts[n:]).strip())
            for n in range(1, len(parts))
        ]
        if not splits:
            raise BncoreError(f'"{text}" needs "{sign}" between its two parts.')
        pairs.append(next((split for split in splits if split[0] in names), splits[0]))
    return pairs
