// Times the live page's interpreter, and bayesjs, in one Node.js process. live.py runs it in the folder
// where bayesjs is installed, with a job as JSON on the standard input.

import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

import { Engine } from "../assets/web/viewer/engine.js";

const { program, names, states, questions, withPeer } = await json(process.stdin);
const { sizes, families, tables } = program;

// The median seconds for a question, and the answers. The first question is for warming up.
function timed(answer) {
  const seconds = [];
  const answers = questions.map((question) => {
    const start = performance.now();
    const found = answer(question);
    seconds.push((performance.now() - start) / 1000);
    return found;
  });
  return [seconds.slice(1).sort((one, other) => one - other)[(questions.length - 1) >> 1], answers];
}

function peerNode(id, node) {
  const parents = families[node].slice(0, -1);
  const rows = parents.reduce(
    (given, parent) => given.flatMap((when) => states[parent].map((state) => ({ ...when, [names[parent]]: state }))),
    [{}],
  );
  const then = (row) => Object.fromEntries(states[node].map((state, place) => [state, tables[node][row * sizes[node] + place]]));
  const cpt = parents.length ? rows.map((when, row) => ({ when, then: then(row) })) : then(0);
  return [id, { id, states: states[node], parents: parents.map((parent) => names[parent]), cpt }];
}

const engine = new Engine(program);
const weights = ([node, state]) => [node, states[node].map((_, place) => Number(place === state))];
const [seconds, answers] = timed((question) => engine.query({ evidence: new Map(question.map(weights)) }).beliefs);
const result = { seconds };

if (withPeer) {
  const { inferAll } = createRequire(`${process.cwd()}/`)("bayesjs");
  const network = Object.fromEntries(names.map(peerNode));
  const given = (question) => Object.fromEntries(question.map(([node, state]) => [names[node], states[node][state]]));
  const [peerSeconds, peerAnswers] = timed((question) => inferAll(network, given(question), { precision: 12 }));
  const gaps = answers.flatMap((beliefs, number) =>
    beliefs.flatMap((belief, node) => belief.map((p, state) => Math.abs(p - peerAnswers[number][names[node]][states[node][state]]))),
  );
  Object.assign(result, { peerSeconds, gap: Math.max(...gaps) });
}
console.log(JSON.stringify(result));
