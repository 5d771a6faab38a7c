// Loads a version and calls it, the same on both substrates. Each result is a tag, and bytes in the writer.
// The lab joins wire.js, described.js, calls.js, objects.js and this file, with the files of one host, into one script.
/* global Caller, Reader, Writer, typeOf, utf8 */
/* exported Runner, START_MILLISECONDS, ABORT, ANSWER_TOO_LONG, EXIT, RELOADED, PENDING */

// As in drivers/rust/channel.rs.
const [VALUE, PANIC, ABORT, OUT_OF_MEMORY, ANSWER_TOO_LONG, , EXIT, STACK, WRONG_TYPE, UNSUPPORTED] = Array(10).keys();
const [RELOADED, PENDING, PRINTED_WRONG_TYPE] = [10, 11, 12];
const START_MILLISECONDS = Date.UTC(2020, 0, 1);
const FRAME_HEAD_BYTES = 5;
// The source, the function's name, the types of its input and answer, the seconds that a call may sleep, and whether
// the settings of a `Caller` follow.
const JOB = ["tuple", ["string"], ["string"], ["list", ["string"]], ["list", ["string"]], ["float"], ["bool"]];
const STACK_OVERFLOW = /^(RangeError|InternalError): (Maximum call stack size exceeded|stack overflow)/;
const NO_MEMORY = /^(RangeError: (Array buffer allocation failed|Invalid string length)|InternalError: (out of memory|string too long))/;

function messageOf(error) {
  try {
    return String(error).slice(0, 1000);
  } catch {
    return "an exception that has no text";
  }
}

/** JSON would hide the commonest results of a wrong type, such as undefined and NaN. */
function printed(value, depth = 0) {
  try {
    if (typeof value === "string") return JSON.stringify(value.slice(0, 1000));
    if (typeof value === "bigint") return `${value}n`;
    if (value === null || typeof value !== "object") return String(value).slice(0, 1000);
    if (depth > 2) return "…";
    const first = (items, print) => items.slice(0, 10).map(print).join(", ") + (items.length > 10 ? ", …" : "");
    if (Array.isArray(value)) return `[${first(value, (item) => printed(item, depth + 1))}]`;
    if (Object.getPrototypeOf(value) !== Object.prototype) return `an object of the class ${value.constructor.name}`;
    return `{${first(Object.keys(value), (key) => `${printed(key)}: ${printed(value[key], depth + 1)}`)}}`;
  } catch {
    return "a value that has no text";
  }
}

class Runner {
  /**
   * `host` has `compile(body, parameters)`, `require(name)`, `lineOf(error)` and `isUnsupported(message)`. node's has
   * `loadInItsProject(project, name)` too.
   */
  constructor(host) {
    this.host = host;
    this.reader = new Reader();
    this.writer = new Writer();
    // A linear congruential generator, so that both substrates draw the same numbers.
    Math.random = () => (this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
    globalThis.console = new Proxy({}, { get: () => () => {} });
    // They are no parameters, as in node, since a module may declare them itself.
    Object.assign(globalThis, { __filename: "version.js", __dirname: "." });
    this.globals = new Set(Object.keys(globalThis));
  }

  /** Ends the call. The cause is kept apart, since the version may catch the exception. */
  stop(tag) {
    this.stopped = tag;
    throw new Error("stopped");
  }

  takeJob(bytes, start) {
    this.reader.open(bytes, start);
    const [source, path, input, returns, , needsACaller] = this.reader.of(JOB)();
    const [name, method] = path.split(".");
    this.method = method;
    this.builtIn = globalThis[name];
    Object.assign(this, { source, name, read: this.reader.of(typeOf(input)), write: this.writer.of(typeOf(returns)) });
    if (needsACaller) {
      this.caller = new Caller(this);
      this.call = () => this.caller.call();
    }
  }

  /** Runs the version's top level in a new scope. After a failure, that clears what the call left behind. */
  load() {
    return this.guard(this.runTopLevel);
  }

  answer(bytes, start) {
    this.reader.open(bytes, start);
    return this.guard(this.call);
  }

  /** Goes on with a call whose result was PENDING. */
  resume() {
    return this.stopped ?? this.guard(() => this.caller.resume());
  }

  runTopLevel() {
    const project = this.caller?.settings.project;
    // Only a new process clears a whole project's modules, and the lab starts one.
    if (project && this.function) return EXIT;
    // The last scope's memory can then be collected while the next is filled.
    this.function = this.receiver = undefined;
    this.seed = 1;
    if (project) this.findInItsProject(project);
    else this.findInTheSource();
    if (this.function && this.method) this.findTheMethod(this.function, this.method);
    return this.function ? VALUE : WRONG_TYPE;
  }

  findInTheSource() {
    const name = this.name;
    const lookUp = name === "default" ? "" : `return typeof ${name} === "function" ? ${name} : undefined;`;
    this.topLevel ??= this.host.compile(`${this.source}\n;${lookUp}`, ["require", "module", "exports"]);
    for (const key of Object.keys(globalThis)) if (!this.globals.has(key)) delete globalThis[key];
    const exported = {};
    const module = { exports: exported };
    const declared = this.topLevel.call(exported, this.host.require, module, exported);
    const sole = [name, ""].includes(module.exports?.name) ? module.exports : undefined;
    this.choose([declared, module.exports?.[name], exported[name], sole], declared, module.exports);
  }

  /** What a file exports goes first, since that is what its users call. */
  findInItsProject(project) {
    const { exported, declared } = this.host.loadInItsProject(project, this.name);
    const sole = exported?.default ?? exported;
    const isIt = [this.name, ""].includes(sole?.name) || this.name === "exports";
    const named = Object.hasOwn(Object(exported), this.name) ? exported[this.name] : undefined;
    this.choose([named, declared, isIt && sole], declared, exported);
  }

  choose(candidates, declared, exported) {
    this.function = candidates.find((found) => typeof found === "function" && found !== this.builtIn);
    // A method of the exported object may call the others through `this`.
    this.receiver = this.function === declared ? undefined : exported;
  }

  /** A method that needs an object gets a new one for each call. */
  findTheMethod(Owner, method) {
    this.receiver = Owner;
    if (typeof Owner.prototype?.[method] === "function" && !Object.hasOwn(Owner, method)) {
      this.function = (...given) => new Owner()[method](...given);
    } else {
      this.function = typeof Owner[method] === "function" ? Owner[method] : undefined;
    }
  }

  call() {
    const value = Reflect.apply(this.function, this.receiver, this.read());
    try {
      this.write(value);
      return VALUE;
    } catch (error) {
      if (NO_MEMORY.test(messageOf(error))) return this.bare(OUT_OF_MEMORY);
      const tag = this.bare(PRINTED_WRONG_TYPE);
      this.writer.raw(utf8(printed(value)));
      return tag;
    }
  }

  /** A result with no bytes. The writer keeps room before them for a frame's head. */
  bare(tag) {
    this.writer.position = FRAME_HEAD_BYTES;
    return tag;
  }

  guard(work) {
    let tag;
    this.writer.position = FRAME_HEAD_BYTES;
    this.stopped = undefined;
    try {
      tag = work.call(this);
    } catch (error) {
      tag = this.failure(error);
    }
    return this.stopped === undefined ? tag : this.bare(this.stopped);
  }

  /** Its bytes are the line in the version, where one is known, then a colon and the message. */
  failure(error) {
    const message = messageOf(error);
    if (STACK_OVERFLOW.test(message)) return this.bare(STACK);
    if (NO_MEMORY.test(message)) return this.bare(OUT_OF_MEMORY);
    const tag = this.bare(this.host.isUnsupported(message) ? UNSUPPORTED : PANIC);
    this.writer.raw(utf8(`${this.function ? "" : this.host.lineOf(error)}:${message}`));
    return tag;
  }
}
