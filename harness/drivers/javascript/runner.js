// Loads a version and calls it, the same on both substrates. Each result is a tag and some bytes.
// The lab joins wire.js, this file, and native.js or wasm.js into one script.
/* global decode, encode, textOf, utf8 */
/* exported Runner, START_MILLISECONDS, ABORT, ANSWER_TOO_LONG, EXIT */

// As in drivers/rust/channel.rs.
const [VALUE, PANIC, ABORT, OUT_OF_MEMORY, ANSWER_TOO_LONG, , EXIT, STACK, WRONG_TYPE, UNSUPPORTED] = Array(10).keys();
const START_MILLISECONDS = Date.UTC(2020, 0, 1);
const NOTHING = new Uint8Array(0);
const STACK_OVERFLOW = /^(RangeError|InternalError): (Maximum call stack size exceeded|stack overflow)/;
const NO_MEMORY = /^(RangeError: (Array buffer allocation failed|Invalid string length)|InternalError: (out of memory|string too long))/;

function messageOf(error) {
  try {
    return String(error).slice(0, 1000);
  } catch {
    return "an exception that has no text";
  }
}

class Runner {
  /** `host` has `compile(body, parameters)`, `require(name)`, `lineOf(error)` and `isUnsupported(message)`. */
  constructor(host) {
    this.host = host;
    // A linear congruential generator, so that both substrates draw the same numbers.
    Math.random = () => (this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
    globalThis.console = new Proxy({}, { get: () => () => {} });
    this.globals = new Set(Object.keys(globalThis));
  }

  /** Ends the call. The cause is kept apart, since the version may catch the exception. */
  stop(tag) {
    this.stopped = tag;
    throw new Error("stopped");
  }

  takeJob(job) {
    this.job = JSON.parse(textOf(job));
  }

  /** Runs the version's top level in a new scope. After a failure, that clears what the call left behind. */
  load() {
    return this.guard(() => {
      const name = this.job.function;
      const body = `${this.job.source}\n;return typeof ${name} === "function" ? ${name} : undefined;`;
      this.topLevel ??= this.host.compile(body, ["require", "module", "exports"]);
      for (const key of Object.keys(globalThis)) if (!this.globals.has(key)) delete globalThis[key];
      this.seed = 1;
      const module = { exports: {} };
      const declared = this.topLevel.call(module.exports, this.host.require, module, module.exports);
      this.function = [declared, module.exports?.[name], module.exports].find((found) => typeof found === "function");
      return [this.function ? VALUE : WRONG_TYPE, NOTHING];
    });
  }

  answer(input) {
    return this.guard(() => {
      const value = Reflect.apply(this.function, undefined, decode(input, this.job.input));
      try {
        return [VALUE, encode(value, this.job.returns)];
      } catch {
        return [WRONG_TYPE, NOTHING];
      }
    });
  }

  guard(work) {
    let frame;
    this.stopped = undefined;
    try {
      frame = work();
    } catch (error) {
      frame = this.failure(error);
    }
    return this.stopped === undefined ? frame : [this.stopped, NOTHING];
  }

  /** Its bytes are the line in the version, where one is known, then a colon and the message. */
  failure(error) {
    const message = messageOf(error);
    if (STACK_OVERFLOW.test(message)) return [STACK, NOTHING];
    if (NO_MEMORY.test(message)) return [OUT_OF_MEMORY, NOTHING];
    const line = this.function ? "" : this.host.lineOf(error);
    return [this.host.isUnsupported(message) ? UNSUPPORTED : PANIC, utf8(`${line}:${message}`)];
  }
}
