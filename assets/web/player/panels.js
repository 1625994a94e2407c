// The tables beside the player's picture, and its key.

import { el } from "../common/dom.js";

// A cell is text, or [text, share] for a number with a bar behind it.
function cellOf(cell) {
  if (!Array.isArray(cell)) return el("td", {}, cell);
  const element = el("td.number", {}, cell[0]);
  element.style.setProperty("--share", `${100 * cell[1]}%`);
  return element;
}

export function panelOf({ title, columns, rows, note, current }) {
  const head = columns.map((name, place) => el(Array.isArray(rows[0]?.[place]) ? "th.number" : "th", {}, name));
  return el(
    "section", {},
    el("h4", {}, title),
    el("table", {},
      columns.length > 0 && el("thead", {}, el("tr", {}, head)),
      el("tbody", {}, rows.map((row, index) => el(index === current ? "tr.current" : "tr", {}, row.map(cellOf)))),
    ),
    note && el("small", {}, note),
  );
}

export function legendOf(legend, hint, theme) {
  const entries = legend.map(([tone, text]) => {
    const swatch = el("i", {}, tone === "mark" ? "▲" : "●");
    swatch.style.color = theme[tone];
    return el("span", {}, swatch, text);
  });
  return [...entries, el("span.hint", {}, hint)];
}
