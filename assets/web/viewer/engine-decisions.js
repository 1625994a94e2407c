// Solves an influence diagram for the current findings, as `bncore.decide` does.
//
// A utility is a chance node whose states have a worth, and a decision's table is its policy. All
// decisions start as choices at random, and are settled from the last to the first.

import { offsets } from "./engine-interpreter.js";

const ROUNDING = 1e-13;
const MOST_RULES = 6;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const upTo = (count) => Array.from({ length: count }, (_, number) => number);
const withEntry = (map, key, value) => new Map(map).set(key, value);

// Which of these values are best, up to rounding. A null is no option.
function tiedWithBest(values, magnitude) {
  const top = Math.max(...values.filter((value) => value !== null));
  return values.map((value) => value !== null && value >= top - ROUNDING * (Math.abs(top) + magnitude));
}

// For each row of the decision's table, which options are best. In a row that cannot arise, all are.
function bestOptions(interpreter, decision, findings) {
  const { sizes, utilities } = interpreter.program;
  interpreter.propagate(findings);
  const chances = interpreter.joint(decision);
  const prizes = utilities.flatMap(({ node, worth }) => interpreter.belief(node).map((chance, state) => ({ node, state, share: chance * worth[state] })));
  const values = new Float64Array(chances.length);
  const magnitudes = new Float64Array(chances.length);
  for (const { node, state, share } of prizes.filter((prize) => prize.share)) {
    const won = upTo(sizes[node]).map((other) => Number(other === state));
    interpreter.propagate({ ...findings, evidence: withEntry(findings.evidence, node, won) });
    interpreter.joint(decision).forEach((chance, cell) => {
      const value = chance ? (share * chance) / chances[cell] : 0;
      values[cell] += value;
      magnitudes[cell] += Math.abs(value);
    });
  }
  const size = sizes[decision];
  return upTo(chances.length / size).map((row) => {
    const own = (cells) => [...cells.subarray(row * size, (row + 1) * size)];
    // The least, since a huge penalty on one option must not blur the rest.
    return tiedWithBest(own(values), Math.min(...own(magnitudes)));
  });
}

// A policy is { given, best }: some nodes, and the best options for each combination of their states.
const alwaysBest = (rows) => rows.reduce((common, row) => common.map((isBest, option) => isBest && row[option]));

// One policy for each state of a node that it is given.
function split({ given, best }, node, sizes) {
  const others = given.filter((other) => other !== node);
  const rows = [...offsets(others, given, sizes)];
  return [...offsets([node], given, sizes)].map((start) => ({ given: others, best: rows.map((row) => best[start + row]) }));
}

// Without the nodes that change no choice. Those with no causes go first, as in `bncore.Policy`.
function simplified(policy, { sizes, families, decisions }, forced) {
  const hasCauses = (node) => families[node].length > 1 && !decisions.includes(node) && !forced.has(node);
  for (const node of policy.given.toSorted((one, other) => hasCauses(one) - hasCauses(other))) {
    const parts = split(policy, node, sizes);
    const best = parts[0].best.map((_, row) => alwaysBest(parts.map((part) => part.best[row])));
    if (best.every((row) => row.includes(true))) policy = { given: parts[0].given, best };
  }
  return policy;
}

// The policy as few conditions. The first options win ties.
function* rules(policy, sizes, when = []) {
  const option = alwaysBest(policy.best).indexOf(true);
  if (option >= 0) return yield { when, option };
  const settled = policy.given.map((node) => split(policy, node, sizes).filter((part) => alwaysBest(part.best).includes(true)).length);
  const node = policy.given[settled.indexOf(Math.max(...settled))];
  const parts = split(policy, node, sizes);
  const telling = upTo(parts.length).filter((state) => parts[state].best.flat().includes(false));
  for (const states of Map.groupBy(telling, (state) => String(parts[state].best)).values()) {
    yield* rules(parts[states[0]], sizes, [...when, { node, states }]);
  }
}

// Leaves the best policies in the tables. Returns them with the beliefs, which are missing if impossible.
function solve(interpreter, findings) {
  const { program, tables } = interpreter;
  const { sizes, families, decisions, utilities } = program;
  for (const decision of decisions) tables[decision].fill(1 / sizes[decision]);
  if (!interpreter.possible(findings)) return {};
  const policies = new Map();
  for (const decision of decisions.filter((node) => !findings.forced.has(node)).reverse()) {
    const known = families[decision].slice(0, -1);
    const policy = simplified({ given: known, best: bestOptions(interpreter, decision, findings) }, program, findings.forced);
    tables[decision].fill(0);
    offsets(known, policy.given, sizes).forEach((own, row) => (tables[decision][row * sizes[decision] + policy.best[own].indexOf(true)] = 1));
    policies.set(decision, policy);
  }
  const { beliefs, logEvidence } = interpreter.beliefs(findings);
  const parts = utilities.map(({ node, worth }) => sum(worth.map((value, state) => value * beliefs[node][state])));
  return { beliefs, logEvidence, policies, parts, expectedUtility: sum(parts) };
}

// The earliest open decision that a node follows from, if any.
function awaited(node, { families, decisions }, forced) {
  const above = new Set([node]);
  for (const variable of above) {
    if (!forced.has(variable) && !decisions.includes(variable)) families[variable].forEach((parent) => above.add(parent));
  }
  return decisions.find((decision) => above.has(decision) && !forced.has(decision));
}

// A finding that leaves a decision one option commits to it.
function withCommitments({ evidence, forced }, decisions) {
  const findings = { evidence: new Map(evidence), forced: new Map(forced) };
  for (const decision of decisions.filter((node) => evidence.has(node) && !forced.has(node))) {
    const weights = evidence.get(decision);
    const left = upTo(weights.length).filter((option) => weights[option] > 0);
    if (left.length !== 1) continue;
    findings.evidence.delete(decision);
    findings.forced.set(decision, left[0]);
  }
  return findings;
}

// Leaves the best policies in the tables, and gives the findings to ask them with.
export function followBestPolicies(interpreter, asked) {
  const findings = withCommitments(asked, interpreter.program.decisions);
  solve(interpreter, findings);
  return findings;
}

// Beside the beliefs under the best policies, and their `expectedUtility`, `utilities` has an entry for each node:
// - for a chance node, null;
// - for a utility node, { expected };
// - for a decision, { options, best, given, rules }. `options` has the expected utility of committing to each
//   now (null if impossible), and `best` says which of them are best. `given` lists the nodes that are worth
//   waiting for, and each of the first few `rules` is { when: [{ node, states }], option }.
// A finding on what follows from an open decision is refused: it is the `clash`, and `undecided` is the decision.
export function solveDiagram(interpreter, asked) {
  const { program } = interpreter;
  const findings = withCommitments(asked, program.decisions);
  for (const node of [...findings.evidence.keys()].sort((one, other) => one - other)) {
    const undecided = awaited(node, program, findings.forced);
    if (undecided !== undefined) return { clash: [node], undecided };
  }
  const { policies, parts, ...found } = solve(interpreter, findings);
  if (!found.beliefs) return { findings };

  const utilities = Array(program.nodes).fill(null);
  program.utilities.forEach(({ node }, place) => (utilities[node] = { expected: parts[place] }));
  for (const decision of program.decisions) {
    const committed = (option) => solve(interpreter, { ...findings, forced: withEntry(findings.forced, decision, option) });
    const options = upTo(program.sizes[decision]).map((option) => committed(option).expectedUtility ?? null);
    const policy = policies.get(decision);
    utilities[decision] = {
      options,
      best: tiedWithBest(options, Math.min(1, Math.max(...options.map(Math.abs)))),
      given: policy?.given ?? [],
      rules: policy ? rules(policy, program.sizes).take(MOST_RULES).toArray() : [],
    };
  }
  return { ...found, utilities };
}
