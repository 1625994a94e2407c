"""The least that a Streamlit component can do: send a click, and show the server's answer."""

import streamlit as st

SCRIPT = """export default ({ parentElement, data, setTriggerValue }) => {
  const button = parentElement.querySelector("button");
  button.textContent = data;
  button.onclick = () => setTriggerValue("click", Math.random());
  window.answered?.();
};"""


def count():
    st.session_state["clicks"] += 1


bare = st.components.v2.component("bare", html="<button id=bare></button>", js=SCRIPT)
bare(key="bare", data=st.session_state.setdefault("clicks", 1), on_click_change=count)
