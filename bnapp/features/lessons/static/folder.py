"""The whole course, as a folder or a zip."""

import io
import secrets
import shutil
import stat
import time
import zipfile
from pathlib import Path

from bnapp.features.lessons import files
from bnapp.features.lessons.static import page
from bncore import BncoreError, Watch
from bncore.files import PathLike, write_bytes

_HEAD_BYTES = 100_000


def _course_files(watch: Watch) -> dict[str, str]:
    lessons, faults = files.catalogue()
    if faults:
        raise BncoreError("\n".join(faults))
    return page.course_files(lessons, watch)


def course_zip(watch: Watch | None = None) -> bytes:
    """The index is at the top of the zip, where course sites look for it."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in _course_files(watch or Watch()).items():
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            # By default only its owner could read it once unpacked, and a web server could not.
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _is_course(folder: Path | zipfile.Path) -> bool:
    index = folder / page.INDEX
    if not index.is_file():
        return False
    with index.open("rb") as stream:
        return page.SIGNATURE.encode() in stream.read(_HEAD_BYTES)


def _may_write_zip(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        # A zip is replaced whole, which would lose whatever was added to it.
        is_untouched = set(archive.namelist()) <= {page.INDEX, page.PLOTLY}
        return is_untouched and _is_course(zipfile.Path(archive))


def _may_write_folder(path: Path) -> bool:
    return path.is_dir() and (not any(path.iterdir()) or _is_course(path))


def _write_folder(path: Path, contents: dict[str, str]) -> None:
    """All is written aside first. Other files in an earlier course's folder stay."""
    exists = path.exists()
    scratch = (path if exists else path.parent) / f".{secrets.token_hex(8)}.tmp"
    try:
        scratch.mkdir()
        for name, content in contents.items():
            (scratch / name).write_bytes(content.encode())
        if exists:
            for name in contents:
                (scratch / name).replace(path / name)
        else:
            scratch.rename(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_course(destination: PathLike, watch: Watch | None = None) -> None:
    """Write a folder, or a zip if the name ends so. Only an earlier course is ever replaced."""
    path = Path(destination)
    is_zip = path.suffix.lower() == ".zip"
    may_write = _may_write_zip if is_zip else _may_write_folder
    try:
        if not path.parent.is_dir():
            raise BncoreError(f'Cannot write "{path}": there is no folder "{path.parent}".')
        if path.exists() and not may_write(path):
            raise BncoreError(
                f'"{path}" holds something other than an exported course, so it was left as it '
                "is. Choose a new name."
            )
        if is_zip:
            write_bytes(path, course_zip(watch))
        else:
            _write_folder(path, _course_files(watch or Watch()))
    except OSError as error:
        raise BncoreError(f'Cannot write "{path}": {error.strerror}.') from error
    except zipfile.BadZipFile as error:
        raise BncoreError(f'"{path}" is a damaged zip. Delete it, or choose a new name.') from error
