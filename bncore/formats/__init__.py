"""Network files, told apart by their suffix."""

from __future__ import annotations

import warnings
from importlib import import_module
from pathlib import Path

from bncore import files, limits
from bncore.errors import BncoreError, BncoreWarning
from bncore.formats.assembly import Opened
from bncore.model.network import Network

# Modules are imported on use, since each brings in a heavy library.
READERS = {".json": "native", ".bif": "bif"}


def _suffix(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def is_network_file(name: str) -> bool:
    return _suffix(name) in READERS


def parse_network(content: bytes, name: str) -> Opened:
    """Open the content of a file called `name`, returning any notes beside the network."""
    if not is_network_file(name):
        raise BncoreError(
            f'"{name}" is not a network file that can be opened. '
            "Use a .bn.json or .bif file, plain or gzipped."
        )
    content = files.unpack(content, name, limits.NETWORK_FILE_BYTES)
    text = content.decode(files.encoding_of(content, name))
    if not text.strip():
        raise BncoreError(f'"{name}" is empty.')
    reader = READERS[_suffix(name)]
    if reader == "native" and '"bncore-network"' not in text and '"cpds"' in text:
        reader = "gaussian_json"
    opened: Opened = import_module(f"{__name__}.{reader}").parse(text)
    return opened


def read_network(path: files.PathLike) -> Network:
    """Read a .bn.json or BIF file, plain or gzipped. Repairs are reported as BncoreWarning."""
    opened = parse_network(files.read_bytes(path, limits.NETWORK_FILE_BYTES), Path(path).name)
    for note in opened.notes:
        warnings.warn(note, BncoreWarning, stacklevel=2)
    return opened.network


def check_writable(path: files.PathLike) -> None:
    if _suffix(Path(path).name) != ".json":
        raise BncoreError(f'Cannot write "{Path(path).name}": use a name that ends in .bn.json.')


def write_network(net: Network, path: files.PathLike) -> None:
    """Write a .bn.json file, gzipped if the name ends in .gz."""
    from bncore.formats import native

    check_writable(path)
    files.write_bytes(path, native.dump(net).encode())
