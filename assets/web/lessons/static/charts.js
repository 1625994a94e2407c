// Plotly figures in the page's colours. The library is large, so it is loaded with the first chart.

import { themeOf } from "../../canvas/theme.js";
import { el } from "../../common/dom.js";

const MISSING = "This chart needs the file plotly.min.js beside this page. If you opened the page inside a zip, unpack all of it first.";
const CONFIG = { displayModeBar: false, responsive: true };

let loading = null;

// `source` has the library's address as `src`, or the library itself as `text`.
function load(source) {
  loading ??= new Promise((resolve) => {
    document.head.append(el("script", { ...source, onload: resolve, onerror: resolve }));
    if (source.text) resolve();
  });
  return loading;
}

// As Streamlit's theme draws them.
function templateFor({ dark, font, text, faint, box }) {
  const line = dark ? "#31333f" : "#e6eaf1";
  const axis = { gridcolor: line, zerolinecolor: line, linecolor: line, title: { standoff: 12 } };
  const layout = {
    paper_bgcolor: "#0000", plot_bgcolor: "#0000",
    font: { family: font, color: dark ? faint : "#5b6b80" },
    legend: { font: { color: text } },
    hoverlabel: { bgcolor: box, bordercolor: line, font: { color: text } },
    xaxis: { ...axis, showgrid: false, zeroline: false },
    yaxis: { ...axis, ticklabelstandoff: 6 },
  };
  return { layout, data: { bar: [{ marker: { line: { width: 0 } } }] } };
}

// A copy, which Plotly is free to change.
function enlarged(figure, scale) {
  return JSON.parse(JSON.stringify(figure), (key, part) => (key.endsWith("font") && part.size ? { ...part, size: part.size * scale } : part));
}

export class Charts {
  element = el("div.charts");

  constructor(source) {
    this.source = source;
  }

  async show(figures, scale) {
    const theme = themeOf(document.body);
    const wanted = { figures, scale, dark: theme.dark };
    if (Object.keys(wanted).every((key) => wanted[key] === this.wanted?.[key])) return;
    this.wanted = wanted;
    if (figures.length) await load(this.source);
    if (this.wanted !== wanted) return;
    const { element } = this;
    if (!globalThis.Plotly) return element.replaceChildren(figures.length ? el("p.bn-notice.warning", {}, MISSING) : "");
    for (const spare of [...element.children].slice(figures.length)) {
      Plotly.purge(spare);
      spare.remove();
    }
    figures.forEach((figure, place) => {
      const { data, layout } = enlarged(figure, scale);
      const chart = element.children[place] ?? element.appendChild(el("div"));
      chart.style.height = `${layout.height}px`;
      Plotly.react(chart, data, { ...layout, template: templateFor(theme) }, CONFIG);
    });
  }
}
