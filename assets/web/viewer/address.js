// What follows the # in a live page's address: Smoker=yes&do(Cancer)=no&Age!=old&embed.

import { Refusal, fixed, retract, stateOf, weigh, weightsOn } from "./findings.js";

// "none" stands for no findings, where an empty address stands for those that the page was made with.
const WORDS = ["embed", "light", "dark", "none"];
const FORMS = [["do", /^do\((.+)\)$/], ["likelihood", /^likelihood\((.+)\)$/], ["not", /^(.+)!$/]];
const MOST_LISTED = 8;

// The signs of the forms are escaped too, so that no name is taken for one.
function encode(text) {
  return encodeURIComponent(text.toWellFormed()).replace(/[!()]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
}

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    // A bare sign, as in "50%", stands for itself.
    return text.replace(/(%[\da-f]{2})+/gi, (escaped) => new URLSearchParams(`=${escaped}`).get(""));
  }
}

// Some tools write a space as a plus.
const readings = (text) => [decode(text), decode(text.replaceAll("+", " "))];

function boxNamed(text, { boxes, model }) {
  const aliases = new Map(model.aliases);
  return readings(text).map((name) => boxes.get(name) ?? boxes.get(aliases.get(name))).find(Boolean);
}

function stateNamed(text, box, { model }) {
  const named = readings(text).find((state) => box.states.includes(state));
  if (named !== undefined) return named;
  const value = Number.parseFloat(text) === Number(text) ? Number(text) : NaN;
  const bins = new Map(model.bins).get(box.name) ?? [];
  const bin = bins.findLast(([, low, high]) => value >= (low ?? -Infinity) && value <= (high ?? Infinity));
  if (bin) return bin[0];
  const states = box.states.slice(0, MOST_LISTED).join(", ") + (box.states.length > MOST_LISTED ? ", …" : "");
  throw new Refusal(`"${box.name}" has no state "${decode(text)}" (it has ${states || "none"}).`);
}

function subjectOf(key, viewer) {
  for (const [form, pattern] of [...FORMS, ["observed", /^(.+)$/]]) {
    const name = key.match(pattern)?.[1];
    const box = name && boxNamed(name, viewer);
    if (box) return { form, box };
  }
  const name = FORMS.map(([, pattern]) => key.match(pattern)?.[1]).find(Boolean) ?? key;
  throw new Refusal(`There is no node "${decode(name)}".`);
}

function withPart(findings, part, viewer) {
  const [, key, value] = part.match(/^([^=]*)=(.*)$/) ?? [];
  if (key === undefined) throw new Refusal(`"${decode(part)}" is not of the form Node=state.`);
  const { form, box } = subjectOf(key, viewer);
  if (form === "likelihood") {
    const weights = decode(value).split(",").map(Number.parseFloat);
    if (weights.length !== box.states.length || !weights.every((weight) => weight >= 0 && weight < Infinity)) {
      throw new Refusal(`A likelihood for "${box.name}" is ${box.states.length} numbers, zero or more.`);
    }
    return weigh(findings, box, weights);
  }
  const state = stateNamed(value, box, viewer);
  if (form === "not") return weigh(findings, box, weightsOn(findings, box).with(box.states.indexOf(state), 0));
  return [...retract(findings, box), fixed(box, state, box.role === "decision" ? "observed" : form)];
}

// `findings` is null if the address says nothing about them. A part with a fault is left out.
export function readAddress(hash, viewer) {
  const parts = hash.replace(/^#/, "").split("&").filter(Boolean);
  const words = parts.filter((part) => WORDS.includes(part));
  const faults = [];
  let findings = words.includes("none") ? [] : null;
  for (const part of parts.filter((each) => !WORDS.includes(each))) {
    try {
      findings = withPart(findings ?? [], part, viewer);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      faults.push(error.message);
    }
  }
  return { findings, faults, words: words.filter((word) => word !== "none") };
}

function partsOf(box, finding) {
  const { kind, weights } = finding;
  const name = encode(box.name);
  if (kind === "observed") return `${name}=${encode(stateOf(box, finding))}`;
  if (kind === "do") return `do(${name})=${encode(stateOf(box, finding))}`;
  if (weights.some((weight) => weight !== 0 && weight !== 1)) return `likelihood(${name})=${weights.join(",")}`;
  return box.states.filter((_, index) => weights[index] === 0).map((state) => `${name}!=${encode(state)}`);
}

export function writeAddress({ findings, boxes, model }, words) {
  const parts = findings.flatMap((finding) => partsOf(boxes.get(finding.node), finding));
  if (!parts.length && model.findings.length) parts.push("none");
  return [...parts, ...words].join("&");
}
