// A view for findings that were not computed beforehand. The interpreter gives the canvas and what it
// can of the live line; whatever else follows the findings is withheld.

import { percent } from "../../common/percent.js";
import { answer, question } from "../../viewer/answer.js";
import { Engine } from "../../viewer/engine.js";
import { utility } from "../../viewer/figures.js";
import { Refusal } from "../../viewer/findings.js";

// See `_line_with_gaps` in bnapp/features/lessons/static/views.py.
const GAP = /\ue000(\d+)\ue001/g;
const NO_LINE = "For these findings, this line needs the app. Undo your clicks to get it back.";
const NO_FIGURE = "For these findings, the chart or table here needs the app. Undo your clicks to get it back.";

// Only the latest few, since a slider leads through hundreds of programs.
const engines = new Map();
const MOST_ENGINES = 4;

function engineFor(program) {
  if (!engines.has(program)) engines.set(program, new Engine(program));
  const engine = engines.get(program);
  if (engines.size > MOST_ENGINES) engines.delete(engines.keys().next().value);
  return engine;
}

export const boxesOf = ({ nodes }) => new Map(nodes.map((node, index) => [node.name, { ...node, index }]));

// Rounding noise would make a certainty read ">99.9%".
const percentOf = (probability) => percent(Number(probability.toPrecision(13)));

function eventText(gap, findings) {
  const boxes = boxesOf(gap);
  const event = new Map(gap.event.map(([name, state]) => [boxes.get(name).index, boxes.get(name).states.indexOf(state)]));
  const probability = engineFor(gap.program).probability(event, question(findings, boxes));
  return Number.isNaN(probability) ? null : percentOf(probability);
}

// Null if the interpreter cannot tell.
function gapText(gap, canvas, findings) {
  if (gap.kind === "event") return eventText(gap, findings);
  const boxes = boxesOf(canvas);
  const found = engineFor(canvas.program).query(question(findings, boxes));
  if (gap.kind === "chance of the findings") return percentOf(Math.exp(found.logEvidence));
  if (gap.kind === "expected utility") return utility(found.expectedUtility);
  if (gap.kind !== "option") return null;
  const { index, states } = boxes.get(gap.decision);
  const expected = found.utilities[index].options[states.indexOf(gap.option)];
  return expected === null ? null : utility(expected);
}

function liveLine(canvas, findings) {
  const texts = canvas.line.gaps.map((gap) => gapText(gap, canvas, findings));
  if (texts.includes(null)) return { tag: "em", attributes: {}, children: [NO_LINE] };
  const filled = (text) =>
    typeof text === "string" ? text.replace(GAP, (mark, place) => texts[place] ?? mark) : { ...text, children: text.children.map(filled) };
  return filled(canvas.line.text);
}

// As `beliefs` in bnapp/features/lessons/exhibits/inference.py makes it.
function filmOf({ film, canvas }, findings, { beliefs, utilities, evidence }) {
  const bars = new Map(canvas.nodes.map(({ name }, index) => [name, beliefs[index]]).filter(([, own]) => own.length));
  const hasMoved = ([name, old]) => old.length === bars.get(name)?.length && old.some((p, state) => Math.abs(p - bars.get(name)[state]) > 1e-9);
  const marks = canvas.baseline.filter(hasMoved);
  const nodes = utilities.map(([name, own]) => [name, { utility: own, tag: own.tag }]);
  return {
    ...film, findings, marks,
    frames: [{ ...film.frames[0], bars: [...bars], nodes }],
    legend: marks.length ? [["mark", "before"]] : [],
    hint: utilities.length ? evidence : film.hint,
  };
}

export function withFindings(view, findings) {
  const { canvas, film } = view;
  const found = answer({ engine: engineFor(canvas.program), boxes: boxesOf(canvas), model: { graph: film.graphs[0] } }, findings);
  if (found.problem) throw new Refusal(`That cannot be shown: ${found.problem}`);
  const withheld = canvas.movingFigures && { charts: [], table: null, notice: NO_FIGURE };
  return { ...view, film: filmOf(view, findings, found), live: liveLine(canvas, findings), ...withheld };
}
