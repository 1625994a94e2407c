"""The server's end of assets/web/common/bridge.js: operations come in, work to save goes out.

Streamlit drops a component's events when they come quickly. So the browser numbers its
operations and repeats them until they are acknowledged, and repeats are skipped here.
"""

from typing import Any

import streamlit as st

from bnapp.runtime import choices, components, jobs, server, session
from bnapp.state import opening, saves
from bnapp.state.opening import Operations
from bncore import BncoreError


def mount(place: str, operations: Operations) -> None:
    """Mount last in the shell, and last in any fragment that changes the workspace."""
    key = f"bridge-{place}"
    link = session.link()
    work = session.workspace()
    data = {
        "place": place,
        "session": link.id,
        "serial": link.next_serial(),
        "launch": opening.launch_digest(),
        "busyPort": server.busy_port(),
        "undoing": work.undoing,
        "record": None,
    }
    extra: dict[str, Any] = {}
    if link.restored:
        packer = session.kept("packer", saves.Packer)
        record, blobs = saves.snapshot(work, packer, choices.current())
        extra["record"] = record
        extra["jobs"] = jobs.running()
        extra["blobs"] = {
            digest: components.parcel(f"blob-{role}", digest, lambda text=text: text)  # type: ignore[misc]
            for role, (digest, text) in blobs.items()
        }

    def on_batch() -> None:
        # An interrupted run loses the key. This run mounts it again, and the browser repeats.
        receive(st.session_state.get(key, {}).get("batch"), operations)

    components.mount("keeper", key, data | extra, on_batch_change=on_batch)


def _resume(hello: dict[str, Any], operations: Operations) -> None:
    link = session.link()
    work = session.workspace()
    link.restored = True
    link.lost_jobs = set(hello.get("jobs", ()))
    try:
        if hello["record"]:
            view = opening.resume(work, operations, hello["record"], hello["blobs"])
            choices.restore(view.choices)
    except BncoreError as error:
        work.refuse(error)
    opening.open_launch_file(work, hello["launched"])


def receive(batch: dict[str, Any] | None, operations: Operations) -> None:
    link = session.link()
    work = session.workspace()
    if not batch:
        return
    if "hello" in batch and not link.restored:
        _resume(batch["hello"], operations)
    if not link.restored:
        return  # The server has restarted. These are sent again after the saved work.
    with work.acting():
        for number, name, arguments in batch["operations"]:
            if number <= link.handled.get(batch["sender"], 0):
                continue
            link.handled[batch["sender"]] = number
            try:
                if name == "resend":
                    link.sent.pop(arguments["slot"], None)
                elif name == "open_saved":
                    opening.open_saved(work, operations, **arguments)
                elif name != "reconnect":  # That one asks only for an answer.
                    operations[name](work, **arguments)
            except BncoreError as error:
                work.refuse(error)
