// Collects what a version's probes see for the first time in this process, and sends that in place of each answer.
// harness/exec/src/substrate/tracing.rs has the layout. Only node runs this.
/* global DescribedWriter, VALUE */
/* exported Tracer */

// A comparison in a loop is looked at only this often in one call.
const MAX_LOOKS = 32;
const MAX_OPERAND_LENGTH = 200;
const [WHILE_LOADING, OTHER, EQUAL, FIRST_DISTANCE, FIRST_PREFIX] = [0, 1, 2, 3, 140];

/** Returns a byte that changes as the operands come nearer. It runs none of the version's code. */
function closeness(left, right) {
  if (left === right) return EQUAL;
  const isACharacter = (value) => typeof value === "string" && value.length === 1;
  if (isACharacter(left) && isACharacter(right)) return closeness(left.charCodeAt(0), right.charCodeAt(0));
  if (Number.isFinite(left) && Number.isFinite(right)) {
    const exponent = Math.floor(Math.log2(Math.abs(left - right))) + 1;
    return FIRST_DISTANCE + 2 * (Math.min(Math.max(exponent, -20), 40) + 20) + (left < right);
  }
  if (typeof left !== "string" || typeof right !== "string") return OTHER;
  let shared = 0;
  while (shared < 64 && left[shared] === right[shared]) shared++;
  return FIRST_PREFIX + shared;
}

/** Returns null for a value that is of no use to the lab. */
function asAnOperand(value) {
  if (typeof value === "string") return value.slice(0, MAX_OPERAND_LENGTH).toWellFormed();
  return Number.isFinite(value) ? value : null;
}

class Tracer {
  constructor(runner) {
    Object.assign(this, { runner, counts: new Map(), lefts: [], looks: new Map(), reported: new Set() });
    Object.assign(this, { features: [], operands: [] });
    const probes = {
      _nxlab_hit: (probe) => void this.counts.set(probe, (this.counts.get(probe) ?? 0) + 1),
      _nxlab_left: (probe, value) => (this.lefts[probe] = value),
      _nxlab_right: (probe, value) => this.right(probe, value),
    };
    // The runner deletes the globals that it can list.
    for (const [name, value] of Object.entries(probes)) Object.defineProperty(globalThis, name, { value });
  }

  right(probe, value) {
    const looks = (this.looks.get(probe) ?? 0) + 1;
    this.looks.set(probe, looks);
    const left = this.lefts[probe];
    if (looks <= MAX_LOOKS && this.report(probe, closeness(left, value))) {
      this.operands.push(asAnOperand(left), asAnOperand(value));
    }
    return value;
  }

  /** Returns whether the feature is new. */
  report(probe, detail) {
    const feature = (probe << 8) | detail;
    if (this.reported.has(feature)) return false;
    this.reported.add(feature);
    this.features.push(feature);
    return true;
  }

  endLoading() {
    for (const probe of this.counts.keys()) this.report(probe, WHILE_LOADING);
    this.counts.clear();
    this.looks.clear();
  }

  /** Puts the trace in the writer, whatever the call did. The lines up to a failure have run too. */
  endCall() {
    for (const [probe, count] of this.counts) this.report(probe, 32 - Math.clz32(count));
    this.counts.clear();
    this.looks.clear();
    this.runner.bare();
    if (this.features.length === 0) return VALUE;
    const { writer } = this.runner;
    writer.raw(new Uint8Array(Uint32Array.from([this.features.length, ...this.features]).buffer));
    new DescribedWriter(writer, 0).write(this.operands);
    Object.assign(this, { features: [], operands: [] });
    return VALUE;
  }
}
