// A grid that is typed into like a spreadsheet: a node's table, and the findings over time.

import { el, stylesheet } from "./dom.js";
import { Section, field } from "./fields.js";

export const gridStyle = await stylesheet(new URL("grid.css", import.meta.url));

const CELLS = "td > :is(input, button)";
// More than one number, where "0,5" and "1,000" are each one.
const BLOCK = /[\t\n;]|\d%?,?\s+[-\d.]|\..*,/;

// `type(text)` and `paste(text)` send an operation and return its number.
export function numberCell(properties, type, paste) {
  const input = field("input", { inputMode: "decimal", ...properties }, type);
  let wasClicked = false;
  input.addEventListener("focus", () => {
    wasClicked = false;
    input.select();
  });
  // The first click selects the number, also where Enter has led already. The second sets the caret.
  input.addEventListener("click", () => {
    if (!wasClicked && !input.isTyping) input.select();
    wasClicked = true;
  });
  input.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text/plain");
    if (!BLOCK.test(text.trim())) return;
    event.preventDefault();
    input.revert();
    paste(text);
  });
  return input;
}

export class Grid extends Section {
  // Enter at the end of a row goes on to the cell that `afterRow(row)` returns, if it returns one.
  constructor(afterRow) {
    super("table.grid");
    this.afterRow = afterRow;
    this.scroller = el("div.scroller", {}, this.element);
    this.element.addEventListener("keydown", (event) => this.key(event));
  }

  cell(row, column) {
    return this.element.tBodies[0].rows[row]?.querySelectorAll(CELLS)[column];
  }

  key(event) {
    const { target, key } = event;
    const isModified = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
    if (!target.matches(CELLS) || isModified || (event.shiftKey && key !== "Enter")) return;
    const line = target.closest("tr");
    const row = line.sectionRowIndex;
    const column = [...line.querySelectorAll(CELLS)].indexOf(target);
    const isButton = target.matches("button");
    // Tab goes on like Enter after a number was typed. Otherwise it must be able to leave the grid.
    const goesOn = (key === "Enter" && !isButton) || (key === "Tab" && target.isTyping);
    let next;
    // Inside a number, left and right move the caret until it reaches an end.
    if (key === "ArrowUp") next = this.cell(row - 1, column);
    else if (key === "ArrowDown") next = this.cell(row + 1, column);
    else if (key === "ArrowLeft" && (isButton || target.selectionStart === 0)) next = this.cell(row, column - 1);
    else if (key === "ArrowRight" && (isButton || target.selectionEnd === target.value.length)) next = this.cell(row, column + 1);
    else if (!goesOn) return;
    else if (event.shiftKey) next = this.cell(row, column - 1);
    else next = this.cell(row, column + 1) ?? this.afterRow(row);
    if (next) {
      event.preventDefault();
      next.focus();
    } else if (key === "Enter" && target.matches(":focus")) {
      target.select();
    }
  }
}
