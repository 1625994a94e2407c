// A step's film, charts and table, laid out as bnapp/features/lessons/view.py does in the app.

import { el } from "../../common/dom.js";
import player from "../../player/player.js";
import { Charts } from "./charts.js";

// Where one of the app's components can be shown.
export function mount(parent, component) {
  const host = parent.appendChild(el("div"));
  const parentElement = host.attachShadow({ mode: "open" });
  return (data) => component({ parentElement, data });
}

function tableOf({ columns, rows }) {
  const line = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return el("table", {}, line("th", columns), rows.map((row) => line("td", row)));
}

export class Exhibit {
  constructor(plotly) {
    this.film = el("div");
    this.charts = new Charts(plotly);
    this.table = el("div.bn-table");
    this.notice = el("p.bn-notice", { role: "status" });
    this.figures = el("div.figures", {}, this.charts.element, this.table, this.notice);
    this.element = el("div.exhibit", {}, this.film, this.figures);
  }

  show({ film, above, stacked, charts, table, notice = "" }, { scale, handled }) {
    this.film.hidden = !film;
    this.figures.hidden = !(charts.length || table || notice);
    this.element.classList.toggle("beside", Boolean(film) && !this.figures.hidden && !stacked);
    this.table.replaceChildren(table ? tableOf(table) : "");
    this.notice.textContent = notice;
    this.notice.hidden = !notice;
    this.charts.show(charts, scale);
    if (!film) return this.endFilm();
    this.player ??= mount(this.film, player);
    this.player({ film: { slot: "film", version: film, body: film }, above, scale, handled });
  }

  // A player that is taken out of the page stops, and frees its canvas.
  endFilm() {
    this.film.replaceChildren();
    this.player = null;
  }

  clear() {
    this.endFilm();
    this.charts.show([], 1);
  }
}
