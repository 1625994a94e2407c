// SVG charts that the server drew, with all their text escaped. Streamlit's st.html drops SVG.

import { el, lasting, stylesheet } from "./dom.js";

class Figures {
  constructor(parent) {
    this.root = parent.appendChild(el("div.charts"));
  }

  update({ figures, width }) {
    this.root.style.setProperty("--least", `${0.85 * width}px`);
    const markup = figures.join("");
    if (markup !== this.markup) this.root.innerHTML = this.markup = markup;
  }
}

export default lasting(Figures, await stylesheet(new URL("figures.css", import.meta.url)));
