"""Joining the modules of assets/web into one inline script: a page on disk cannot import any.

Each module becomes a function that returns its exports. That is enough for modules that import
in the forms of `_IMPORT`, export declarations, import in no circle and assign no export anew.
"""

import base64
import gzip
import json
import re
from functools import cache
from pathlib import Path

from bnapp import paths

_IMPORT = re.compile(r'^import (?:(\{[^}]*\})|\* as (\w+)|(\w+)) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|class|function|async function) (\w+))", re.MULTILINE)
_DEFAULT_EXPORT = re.compile(r"^export default ", re.MULTILINE)
_STYLE_ADDRESS = re.compile(r'new URL\("([^"]+\.css)", import\.meta\.url\)')
_VIS_MODULE = paths.WEB / "canvas" / "vis.js"
# A script element with text needs neither eval nor a blob, which a host page's policy may bar.
_UNPACKER = """const bytes = Uint8Array.from(atob("{}"), (letter) => letter.charCodeAt(0));
const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
const script = document.createElement("script");
script.type = "module";
script.textContent = await new Response(unpacked).text();
document.head.append(script);"""


@cache
def _vis_network() -> tuple[str, str]:
    """Its licence notice, and its code."""
    text = (paths.vis_network() / "vis-network.min.js").read_text("utf-8")
    notice, end, code = text.partition("*/")
    return notice + end, re.sub(r"//# sourceMappingURL=.*", "", code)


def _join(file: Path, joined: dict[Path, str]) -> str:
    """Add a module to `joined`, after those that it imports. Returns the name of its exports."""

    def imported(match: re.Match[str]) -> str:
        names, everything, default, address = match.groups()
        pattern = everything or (names or f"{{ default: {default} }}").replace(" as ", ": ")
        return f"const {pattern} = {_join((file.parent / address).resolve(), joined)};"

    def style(match: re.Match[str]) -> str:
        return json.dumps((file.parent / match[1]).read_text("utf-8"))

    name = "$" + re.sub(r"\W", "_", file.relative_to(paths.WEB).as_posix())
    if file in joined:
        return name
    if file == _VIS_MODULE:
        # Given `exports` and `module`, it fills the first and leaves the page's globals alone.
        body = f"const vis = {{}};\n((exports, module) => {{{_vis_network()[1]}\n}})(vis, {{}});"
        exports = ["vis"]
    else:
        body = _IMPORT.sub(imported, file.read_text("utf-8"))
        exports = [match[2] for match in _EXPORT.finditer(body)]
        body = _EXPORT.sub(r"\1", body)
        body, defaults = _DEFAULT_EXPORT.subn("const $default = ", body)
        if defaults:
            exports.append("default: $default")
            body += ";"
        body = _STYLE_ADDRESS.sub(style, body)
    returned = f"return {{ {', '.join(exports)} }};"
    joined[file] = f"const {name} = await (async () => {{\n{body}\n{returned}\n}})();"
    return name


def inline_script(entry: str, data: object = None) -> str:
    """A <script> element that calls the default export of a module with `data`.

    `entry` is the module's path under assets/web, and `data` is plain JSON. Both travel
    compressed, as base64, so no text in them can end the element.
    """
    joined: dict[Path, str] = {}
    name = _join(paths.WEB / entry, joined)
    # As an object literal, a key "__proto__" would be lost.
    literal = json.dumps(json.dumps(data, separators=(",", ":"), allow_nan=False))
    code = "\n".join([*joined.values(), f"{name}.default(JSON.parse({literal}));"])
    packed = base64.b64encode(gzip.compress(code.encode(), mtime=0)).decode()
    notice = _vis_network()[0] if _VIS_MODULE in joined else ""
    return f'<script type="module">\n{notice}\n{_UNPACKER.format(packed)}\n</script>'
