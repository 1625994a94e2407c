"""Freeing what closed tabs leave behind.

Streamlit discards an expired session only when some other tab disconnects, so the last users'
tables and jobs would stay for ever.
"""

from __future__ import annotations

import asyncio
import gc
import time

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from bnapp import workers

_ROUND_SECONDS = 1
_last_seen: dict[str, float] = {}


def note_tab() -> None:
    if context := get_script_run_ctx():
        _last_seen[context.session_id] = time.monotonic()


def _close_absent_tabs() -> bool:
    server, now, closed = runtime.get_instance(), time.monotonic(), False
    # A little early, since Streamlit cannot close a session that has expired.
    grace = st.get_option("server.disconnectedSessionTTL") - 3 * _ROUND_SECONDS
    for tab, seen in list(_last_seen.items()):
        if server.is_active_session(tab):
            _last_seen[tab] = now
        elif now > seen + grace:
            server.close_session(tab)
            del _last_seen[tab]
            closed = True
    return closed


async def keep_tidy() -> None:
    while True:
        await asyncio.sleep(_ROUND_SECONDS)
        if _close_absent_tabs():
            gc.collect()  # A session refers to itself, and its jobs stop only when it is freed.
        workers.end_idle()
