// Runs a plan, as bncore/portability/program.py lays it out. It plans nothing itself.
//
// Forwards, the steps sum the product of all tables, which is P(evidence). Backwards, they give each
// tensor its gradient: the sum over everything else. A table times its gradient is the joint of its
// family and the findings (Darwiche 2003). Nothing is divided, so zeros are harmless.

// Above this P(evidence), underflow cannot have mattered. Below it, the work is repeated in logarithms.
const SAFE_PROBABILITY = 1e-100;
const INNER_CELLS = 256;

// An arithmetic's `accumulate` does out += left × right, going through each by its walk.
const SUM = {
  zero: 0,
  lift: (probability) => probability,
  times: (one, other) => one * other,
  lower: (value) => value,
  accumulate(out, outWalk, left, leftWalk, right, rightWalk) {
    const outInner = outWalk.inner;
    const leftInner = leftWalk.inner;
    const rightInner = rightWalk.inner;
    for (let i = 0; i < outWalk.outer.length; i++) {
      const o = outWalk.outer[i];
      const l = leftWalk.outer[i];
      const r = rightWalk.outer[i];
      for (let j = 0; j < outInner.length; j++) out[o + outInner[j]] += left[l + leftInner[j]] * right[r + rightInner[j]];
    }
  },
};

const LOG_SUM = {
  zero: -Infinity,
  lift: Math.log,
  times: (one, other) => one + other,
  lower: Math.exp,
  accumulate(out, outWalk, left, leftWalk, right, rightWalk) {
    for (let i = 0; i < outWalk.outer.length; i++) {
      for (let j = 0; j < outWalk.inner.length; j++) {
        const term = left[leftWalk.outer[i] + leftWalk.inner[j]] + right[rightWalk.outer[i] + rightWalk.inner[j]];
        if (term === -Infinity) continue;
        const cell = outWalk.outer[i] + outWalk.inner[j];
        out[cell] = Math.max(out[cell], term) + Math.log1p(Math.exp(-Math.abs(out[cell] - term)));
      }
    }
  },
};

// Zeros and ones cannot underflow, and are far quicker than logarithms.
const POSSIBLE = {
  ...SUM,
  lift: Math.sign,
  accumulate(out, ...operands) {
    SUM.accumulate(out, ...operands);
    for (let cell = 0; cell < out.length; cell++) out[cell] = Math.sign(out[cell]);
  },
};

const cellsOf = (scope, sizes) => scope.reduce((cells, variable) => cells * sizes[variable], 1);

// For each combination of the `walked` variables' states, its place in a tensor over `scope`.
export function offsets(walked, scope, sizes) {
  let places = Int32Array.of(0);
  for (const variable of walked) {
    const size = sizes[variable];
    const axis = scope.indexOf(variable);
    const stride = axis < 0 ? 0 : cellsOf(scope.slice(axis + 1), sizes);
    const longer = new Int32Array(places.length * size);
    for (let cell = 0; cell < longer.length; cell++) longer[cell] = places[Math.floor(cell / size)] + (cell % size) * stride;
    places = longer;
  }
  return places;
}

// How a step goes through each of its tensors. Two short lists of offsets stand for one long one.
function walks(scopes, sizes) {
  const largestLast = scopes.toSorted((one, other) => cellsOf(one, sizes) - cellsOf(other, sizes));
  const outer = [...new Set(largestLast.flat().reverse())].reverse();
  const inner = [];
  while (outer.length && cellsOf(inner, sizes) < INNER_CELLS) inner.unshift(outer.pop());
  return scopes.map((scope) => ({ outer: offsets(outer, scope, sizes), inner: offsets(inner, scope, sizes) }));
}

export class Interpreter {
  constructor(program) {
    const { sizes, families, tables, steps } = program;
    const scopes = [...families, [], ...steps.map(([, , kept]) => kept)];
    const allocate = (scope) => new Float64Array(cellsOf(scope, sizes));
    this.program = program;
    this.tables = tables.map((table) => Float64Array.from(table));
    this.values = scopes.map(allocate);
    this.gradients = scopes.map(allocate);
    this.steps = steps.map(([left, right, kept], number) => {
      const [outWalk, leftWalk, rightWalk] = walks([kept, scopes[left], scopes[right]], sizes);
      return { out: families.length + 1 + number, left, right, outWalk, leftWalk, rightWalk };
    });
  }

  // Each node's probabilities and ln P(evidence); or nothing, if the findings are impossible.
  beliefs(findings) {
    const logEvidence = this.propagate(findings);
    if (logEvidence === -Infinity) return {};
    const beliefs = Array.from({ length: this.program.nodes }, (_, node) => this.belief(node));
    return { beliefs, logEvidence };
  }

  possible(findings) {
    return this.collect(findings, POSSIBLE) > 0;
  }

  // Returns ln P(evidence). Unless that is −∞, `joint` and `belief` then answer for these findings.
  propagate(findings) {
    const total = this.collect(findings, SUM);
    let logTotal = Math.log(total);
    if (total > SAFE_PROBABILITY) {
      this.distribute(1 / total);
    } else if (total > 0 || this.possible(findings)) {
      logTotal = this.collect(findings, LOG_SUM);
      this.distribute(-logTotal);
    }
    if (logTotal === -Infinity) return logTotal;
    // With no evidence it is exactly 0, where the sum would carry rounding.
    if (!findings.evidence.size) return 0;
    return [...findings.evidence.values()].reduce((sum, weights) => sum + Math.log(Math.max(...weights)), logTotal);
  }

  // P(the node and its parents | findings), laid out as its table is.
  joint(node) {
    const { times, lower } = this.arithmetic;
    const gradient = this.gradients[node];
    return this.values[node].map((value, cell) => lower(times(value, gradient[cell])));
  }

  belief(node) {
    const joint = this.joint(node);
    const belief = Array(this.program.sizes[node]).fill(0);
    for (let cell = 0; cell < joint.length; cell++) belief[cell % belief.length] += joint[cell];
    const total = belief.reduce((sum, share) => sum + share);
    return belief.map((share) => share / total);
  }

  enter({ evidence, forced }, { lift, times }) {
    const { sizes } = this.program;
    this.tables.forEach((table, variable) => {
      const leaf = this.values[variable];
      const size = sizes[variable];
      leaf.set(table);
      if (forced.has(variable)) leaf.forEach((_, cell) => (leaf[cell] = Number(cell % size === forced.get(variable))));
      if (lift !== SUM.lift) leaf.set(leaf.map(lift));
      if (!evidence.has(variable)) return;
      // Scaled so that the largest is 1, which keeps every tensor at most 1.
      const largest = Math.max(...evidence.get(variable)) || 1;
      const weights = Array.from(evidence.get(variable), (weight) => lift(weight / largest));
      leaf.forEach((value, cell) => (leaf[cell] = times(value, weights[cell % size])));
    });
    this.values[sizes.length][0] = lift(1);
  }

  collect(findings, arithmetic) {
    const { values } = this;
    this.arithmetic = arithmetic;
    this.enter(findings, arithmetic);
    for (const { out, left, right, outWalk, leftWalk, rightWalk } of this.steps) {
      values[out].fill(arithmetic.zero);
      arithmetic.accumulate(values[out], outWalk, values[left], leftWalk, values[right], rightWalk);
    }
    return values.at(-1)[0];
  }

  distribute(seed) {
    const { values, gradients, arithmetic } = this;
    for (const gradient of gradients) gradient.fill(arithmetic.zero);
    gradients.at(-1)[0] = seed;
    for (const { out, left, right, outWalk, leftWalk, rightWalk } of this.steps.toReversed()) {
      arithmetic.accumulate(gradients[left], leftWalk, gradients[out], outWalk, values[right], rightWalk);
      arithmetic.accumulate(gradients[right], rightWalk, gradients[out], outWalk, values[left], leftWalk);
    }
  }
}
