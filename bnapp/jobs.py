"""Long work in the background, with progress and Stop. It outlasts reruns and page changes."""

from __future__ import annotations

import logging
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import streamlit as st

from bnapp import text, workers
from bncore import BncoreError, Watch

Result = TypeVar("Result")

_QUICK_SECONDS = 0.3


@dataclass
class _Outcome(Generic[Result]):
    watch: Watch = field(default_factory=Watch)
    done: threading.Event = field(default_factory=threading.Event)
    unwanted: threading.Event = field(default_factory=threading.Event)
    result: Result | None = None
    error: str = ""

    def abandon(self) -> None:
        self.unwanted.set()
        self.watch.stop.set()


def _run(
    work: Callable[[Watch], Result],
    outcome: _Outcome[Result],
    heavy: bool,
    then: Callable[[Result], None] | None,
) -> None:
    try:
        result = (
            workers.run(work, outcome.watch, outcome.unwanted) if heavy else work(outcome.watch)
        )
        if then and not outcome.unwanted.is_set():
            then(result)
        outcome.result = result
    except BncoreError as error:
        outcome.error = str(error)
    except MemoryError:
        outcome.error = "There is not enough memory for this. Try fewer rows, columns or parents."
    except Exception:
        logging.getLogger(__name__).exception("A background job failed")
        outcome.error = "This failed through a fault in the app. The server's log has the details."
    finally:
        outcome.done.set()


class Job(Generic[Result]):
    """`subject` is what the work was about; its result is shown only while that still holds."""

    def __init__(
        self,
        subject: object,
        work: Callable[[Watch], Result],
        heavy: bool,
        then: Callable[[Result], None] | None = None,
    ) -> None:
        self.subject = subject
        self._outcome: _Outcome[Result] = _Outcome()
        self.watch = self._outcome.watch
        # The thread holds the outcome alone, so a job that nobody holds any more is stopped.
        self.abandon = weakref.finalize(self, self._outcome.abandon)
        threading.Thread(target=_run, args=(work, self._outcome, heavy, then), daemon=True).start()
        self._outcome.done.wait(_QUICK_SECONDS)

    @property
    def result(self) -> Result | None:
        return self._outcome.result

    def show(self, key: str, preview: Callable[[Watch], None] | None = None) -> Result | None:
        """The result if there is one; otherwise progress, or the reason that there is none."""
        if self._outcome.done.is_set():
            if self._outcome.error:
                text.say(self._outcome.error, "info" if self.watch.stopped else "error")
            return self.result

        @st.fragment(run_every=0.3)
        def progress() -> None:
            if self._outcome.done.is_set():
                st.rerun()
            with st.container(horizontal=True, vertical_alignment="center"):
                activity = "Stopping" if self.watch.stopped else self.watch.activity or "Starting"
                st.progress(self.watch.fraction, f"{activity}…")
                st.button(
                    "Stop", key=f"stop-{key}", icon=":material/stop:", on_click=self.watch.stop.set
                )
            if preview:
                preview(self.watch)

        progress()
        return None


def start(
    key: str,
    subject: object,
    work: Callable[[Watch], Result],
    then: Callable[[Result], None] | None = None,
) -> None:
    """Heavy work, for a worker process. `then` is given its result in this one."""
    drop(key)
    st.session_state[f"job-{key}"] = Job(subject, work, heavy=True, then=then)


def answer(key: str, subject: object, work: Callable[[Watch], Result]) -> Result | None:
    """Work that a page needs as it opens. It is mostly quick, so it runs in a thread at once."""
    if not find(key, subject):
        st.session_state[f"job-{key}"] = Job(subject, work, heavy=False)
    job: Job[Result] = st.session_state[f"job-{key}"]
    result = job.show(key)
    if result is None and job.watch.stopped:
        st.button("Start again", key=f"again-{key}", on_click=drop, args=(key,))
    return result


def drop(key: str) -> None:
    if job := st.session_state.pop(f"job-{key}", None):
        job.abandon()


def find(key: str, subject: object) -> Job[Any] | None:
    job: Job[Any] | None = st.session_state.get(f"job-{key}")
    if job and job.subject != subject:
        drop(key)
        return None
    return job


def show(key: str, subject: object, preview: Callable[[Watch], None] | None = None) -> Any:
    job = find(key, subject)
    return job.show(key, preview) if job else None
