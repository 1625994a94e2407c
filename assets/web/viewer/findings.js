// Findings as the canvas takes them: { node, kind, weights }, the newest last. Each gesture gives a
// new list, as its namesake in bnapp/state/operations.py does.

// What cannot be done, in words for the reader.
export class Refusal extends Error {}

export function fixed({ name, states }, state, kind) {
  return { node: name, kind, weights: states.map((each) => Number(each === state)) };
}

export const stateOf = ({ states }, { weights }) => states[weights.indexOf(1)];

export const retract = (findings, { name }) => findings.filter(({ node }) => node !== name);

const findingOn = (findings, { name }, kind) => findings.find((each) => each.node === name && each.kind === kind);

function toggle(findings, box, state, kind) {
  const old = findingOn(findings, box, kind);
  const others = retract(findings, box);
  return old && stateOf(box, old) === state ? others : [...others, fixed(box, state, kind)];
}

export const observe = (findings, box, state) => toggle(findings, box, state, "observed");

export const intervene = (findings, box, state) => toggle(findings, box, state, "do");

export function weigh(findings, box, weights) {
  if (box.role === "decision") throw new Refusal("An option cannot be ruled out. Commit to another.");
  if (!weights.some(Boolean)) throw new Refusal(`At least one state of "${box.name}" must stay possible.`);
  const others = retract(findings, box);
  return weights.every((weight) => weight === 1) ? others : [...others, { node: box.name, kind: "weighted", weights }];
}

export function weightsOn(findings, box) {
  return findingOn(findings, box, "weighted")?.weights ?? box.states.map(() => 1);
}

export function ruleOut(findings, box, state) {
  const weights = weightsOn(findings, box);
  const index = box.states.indexOf(state);
  return weigh(findings, box, weights.with(index, Number(!weights[index])));
}

export function areSame(some, others) {
  const spelled = (findings) => findings.map(({ node, kind, weights }) => JSON.stringify([node, kind, weights])).sort().join();
  return spelled(some) === spelled(others);
}

export function describe(box, finding) {
  const { kind, weights } = finding;
  if (kind === "observed") return `${box.name} = ${stateOf(box, finding)}`;
  if (kind === "do") return `do(${box.name} = ${stateOf(box, finding)})`;
  const excluded = box.states.filter((_, index) => weights[index] === 0);
  if (excluded.length) return `${box.name} is not ${excluded.join(" or ")}`;
  return `${box.name} has likelihood ${weights.map((weight) => +weight.toPrecision(3)).join(" : ")}`;
}
