// Beliefs from a program that `bncore.portable` wrote. Nodes and states go by their numbers.

import { followBestPolicies, solveDiagram } from "./engine-decisions.js";
import { Interpreter } from "./engine-interpreter.js";

// Nodes whose findings are impossible together, though possible without any one: the same ones as
// `minimal_clash` finds in bncore. Each round finds by bisection the shortest prefix that clashes.
function minimalClash(interpreter, { evidence, forced }) {
  const only = (findings, nodes) => new Map([...findings].filter(([node]) => nodes.has(node)));
  const possible = (nodes) => interpreter.possible({ evidence: only(evidence, new Set(nodes)), forced: only(forced, new Set(nodes)) });
  const rising = (nodes) => [...nodes].sort((one, other) => one - other);

  let candidates = rising(evidence.keys()).filter((node) => !forced.has(node));
  let clash = [];
  while (candidates.length && possible([...forced.keys(), ...clash])) {
    let low = 1;
    let high = candidates.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (possible([...forced.keys(), ...clash, ...candidates.slice(0, middle)])) low = middle + 1;
      else high = middle;
    }
    clash.push(candidates[low - 1]);
    candidates = candidates.slice(0, low - 1);
  }

  // Retracting a do() can make things less possible, so those are tried singly.
  clash.push(...rising(forced.keys()));
  let shrinking = forced.size > 0;
  while (shrinking) {
    const before = clash;
    for (const node of before) {
      const others = clash.filter((other) => other !== node);
      if (!possible(others)) clash = others;
    }
    shrinking = clash !== before;
  }
  return rising(clash);
}

export class Engine {
  constructor(program) {
    this.program = program;
    this.interpreter = new Interpreter(program);
  }

  // `evidence` maps a node to a weight for each state, and `forced` maps a node to a state.
  //
  // The answer has `beliefs`, a list for each node, and `logEvidence`. If it is `impossible`, `beliefs`
  // is null and `clash` lists the nodes at fault. For the rest, see `solveDiagram`.
  query({ evidence = new Map(), forced = new Map() } = {}) {
    const { program, interpreter } = this;
    const findings = { evidence, forced };
    const found = program.utilities ? solveDiagram(interpreter, findings) : interpreter.beliefs(findings);
    const blank = { beliefs: null, logEvidence: -Infinity, clash: [], undecided: null, expectedUtility: null, utilities: null };
    const answer = { ...blank, ...found, impossible: !found.beliefs };
    if (answer.impossible && !answer.clash.length) answer.clash = minimalClash(interpreter, found.findings ?? findings);
    return answer;
  }

  // Of the states in `event`, a Map from node to state. NaN if the findings are impossible.
  probability(event, asked) {
    const { evidence, forced } = this.program.utilities ? followBestPolicies(this.interpreter, asked) : asked;
    const given = new Map(evidence);
    let product = 1;
    for (const [node, state] of event) {
      const { beliefs } = this.interpreter.beliefs({ evidence: given, forced });
      if (!beliefs) return NaN;
      if (!beliefs[node][state]) return 0;
      product *= beliefs[node][state];
      given.set(node, Array.from(beliefs[node], (_, other) => Number(other === state)));
    }
    return product;
  }

  entry(node, row, state) {
    return this.interpreter.tables[node][row * this.program.sizes[node] + state];
  }

  // The row's other states make room in proportion. Rows count with the last parent changing fastest.
  setEntry(node, row, state, probability) {
    const { nodes, sizes, families, tables } = this.program;
    const start = row * sizes[node];
    const hasTable = families[node]?.every((variable) => variable < nodes);
    if (!hasTable || !(state < sizes[node] && start + state in tables[node])) throw new RangeError("The tables have no such entry.");
    if (!(probability >= 0 && probability <= 1)) throw new RangeError("A probability must be from 0 to 1.");

    const current = this.interpreter.tables[node].subarray(start, start + sizes[node]);
    // A slider that has been to 1 and back should find the proportions that it started with.
    const choices = [current, tables[node].slice(start, start + sizes[node]), Array(sizes[node]).fill(1)];
    const rest = (entries) => entries.reduce((sum, entry, other) => (other === state ? sum : sum + entry), 0);
    const shares = choices.find(rest);
    if (!shares) return;
    const total = rest(shares);
    current.set(shares.map((share, other) => (other === state ? probability : (share / total) * (1 - probability))));
  }
}
