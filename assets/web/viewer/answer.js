// The engine's numbers for some findings, with the words that bnapp/drawing puts to them in the app.

import { fromLog, utilities, utility } from "./figures.js";
import { describe } from "./findings.js";

const LONGEST_TAG = 20;

export function question(findings, boxes) {
  const evidence = new Map();
  const forced = new Map();
  for (const { node, kind, weights } of findings) {
    const { index } = boxes.get(node);
    if (kind === "do") forced.set(index, weights.indexOf(1));
    else evidence.set(index, weights);
  }
  return { evidence, forced };
}

function problemOf({ clash, undecided }, findings, nodes) {
  const named = clash.map((index) => describe(nodes[index], findings.find(({ node }) => node === nodes[index].name))).join("; ");
  if (undecided !== null) {
    return `${named} follows from "${nodes[undecided].name}", which is not decided yet. Commit to one of its options, or retract the finding.`;
  }
  if (clash.length === 1) return `This finding is impossible in this network: ${named}. Retract it.`;
  return `These findings are impossible together: ${named}. Retract any one of them.`;
}

function sentence({ when, option }, decision, nodes) {
  const conditions = when.map(({ node, states }) => `${nodes[node].name} is ${states.map((state) => nodes[node].states[state]).join(" or ")}`);
  return `${when.length ? `If ${conditions.join(" and ")}, choose` : "Choose"} “${decision.states[option]}”.`;
}

function decisionLook({ options, best, given, rules }, decision, nodes) {
  const written = utilities(options.filter((value) => value !== null));
  const texts = options.map((value) => (value === null ? "–" : written.shift()));
  const note = "Numbers are the expected utility of committing now, by a click. ★ marks the best of those.";
  if (!given.length) return { texts, best, note, tag: best.filter(Boolean).length > 1 ? "tied" : "" };
  const awaited = given.map((node) => nodes[node].name).join(" and ");
  const tag = awaited.length <= LONGEST_TAG ? `best: wait for ${awaited}` : "best: wait and see";
  const advice = rules.map((rule) => sentence(rule, decision, nodes)).join(" ");
  return { texts, best, tag, note: `It is better to wait and see. ${advice}\n${note}` };
}

function utilityLooks(found, nodes) {
  return (found ?? []).flatMap((own, index) => {
    const box = nodes[index];
    if (!own) return [];
    if (box.role === "decision") return [[box.name, decisionLook(own, box, nodes)]];
    return [[box.name, { texts: [utility(own.expected)], note: "Its expected value under the best policy." }]];
  });
}

function evidenceLine({ expectedUtility, logEvidence }, { evidence, forced }) {
  if (expectedUtility !== null) return `Expected utility ${utility(expectedUtility)}`;
  if (!evidence.size) return "";
  return `P(evidence${forced.size ? " | do" : ""}) = ${fromLog(logEvidence)}`;
}

// As bncore.intervention_caveat.
function caveatOf(findings, { edges }) {
  const forced = findings.filter(({ kind }) => kind === "do").map(({ node }) => node);
  const open = edges.filter(({ arc }) => arc.dashed && (forced.includes(arc.parent) || forced.includes(arc.child)));
  const listed = open.map(({ arc }) => `${arc.parent} → ${arc.child}`).join(", ");
  return listed && `This do() rests on directions that the data did not settle: ${listed}.`;
}

// With a `problem`, there are no beliefs, and `clash` names the nodes at fault.
export function answer({ engine, boxes, model }, findings) {
  const nodes = [...boxes.values()];
  const asked = question(findings, boxes);
  const found = engine.query(asked);
  if (found.impossible) {
    const evidence = found.undecided === null ? "P(evidence) = 0" : "";
    return { problem: problemOf(found, findings, nodes), clash: found.clash.map((index) => nodes[index].name), evidence };
  }
  return {
    beliefs: nodes.map(({ role, index }) => (role === "utility" ? [] : found.beliefs[index])),
    utilities: utilityLooks(found.utilities, nodes),
    evidence: evidenceLine(found, asked),
    caveat: caveatOf(findings, model.graph),
    clash: [],
  };
}
