// Calls a function as its binding says, for the calls that the typed encoding alone can't carry.
// harness/exec/src/language/binding has the lab's half, and gives the settings that are read here.
/* global ObjectCaller, DescribedReader, DescribedWriter, Incomparable, TooLong, TAG, Writer, utf8, messageOf */
/* global VALUE, WRONG_TYPE, ANSWER_TOO_LONG, PENDING, STACK_OVERFLOW, NO_MEMORY */
/* exported Caller */

// As in harness/core/src/problem/answer.rs.
const [PLAIN, DESCRIBED] = [0, 1];

/** Timers that never wait: the next one fires as soon as nothing else can run. */
class Timers {
  constructor() {
    this.clear();
    const cancel = (timer) => this.waiting.delete(timer);
    const functions = {
      setTimeout: (work, delay, ...given) => this.add({ work, delay, given }),
      setInterval: (work, delay, ...given) => this.add({ work, delay, given, repeats: true }),
      setImmediate: (work, ...given) => this.add({ work, given }),
      clearTimeout: cancel,
      clearInterval: cancel,
      clearImmediate: cancel,
    };
    for (const [name, value] of Object.entries(functions)) {
      Object.defineProperty(globalThis, name, { value, writable: true, configurable: true, enumerable: false });
    }
  }

  clear() {
    Object.assign(this, { now: 0, waiting: new Set() });
  }

  add(timer) {
    this.waiting.add(Object.assign(timer, { due: this.now + (Number(timer.delay) || 0), unref: () => timer }));
    return timer;
  }

  fireNext() {
    if (this.waiting.size === 0) return;
    const next = [...this.waiting].reduce((first, timer) => (timer.due < first.due ? timer : first));
    this.waiting.delete(next);
    this.now = next.due;
    if (next.repeats) this.add(next);
    next.work(...next.given);
  }
}

async function firstItems(iterable, count) {
  const items = [];
  for await (const item of iterable) if (items.push(item) === count) break;
  return items.values();
}

/** Arguments that go by name are the fields of one object, which goes at `namedPosition`. */
function placed(places, namedPosition, given) {
  const [byPosition, named] = [[], {}];
  let spread = [];
  places.forEach(([passing, place], index) => {
    const argument = given[index];
    if (argument === undefined) return;
    if (passing === "by_position") byPosition[place] = argument;
    else if (passing === "spread") spread = [place, argument];
    else Object.assign(named, passing === "by_name" ? { [place]: argument } : argument);
  });
  if (namedPosition !== null) byPosition[namedPosition] = named;
  const [start, items = []] = spread;
  items.forEach((item, offset) => (byPosition[start + offset] = item));
  return Array.from(byPosition);
}

class Caller {
  /** The runner's reader stands at the settings. */
  constructor(runner) {
    this.runner = runner;
    this.reader = new DescribedReader(runner.reader);
    this.settings = this.reader.read();
    this.writer = new DescribedWriter(runner.writer, this.settings.max_items);
    this.scratch = new DescribedWriter(new Writer(), 0);
    this.timers = this.settings.is_own_code ? new Timers() : undefined;
    this.objects = this.settings.object ? new ObjectCaller(this, this.settings.object) : undefined;
  }

  /** Returns PENDING if the result is a promise. The host then runs the jobs that wait, and calls `resume`. */
  call() {
    const { runner, settings } = this;
    // An answer then doesn't depend on the calls before it, which may differ between two files.
    if (settings.is_own_code) runner.seed = this.seedAfterLoading ??= runner.seed;
    this.timers?.clear();
    if (this.objects) return this.callAnObject();
    this.given = settings.reads_typed ? runner.read() : settings.places.map(() => this.reader.read());
    this.before = settings.watched.map(([index]) => this.snapshot(this.given[index]));
    const given = settings.is_in_order ? this.given : placed(settings.places, settings.named_position, this.given);
    let result;
    try {
      result = Reflect.apply(runner.function, runner.receiver, given);
    } catch (error) {
      return this.send(() => this.raised(error));
    }
    if (settings.is_own_code && result?.[Symbol.asyncIterator]) result = firstItems(result, settings.max_items + 1);
    if (!settings.is_own_code || typeof result?.then !== "function") return this.send(() => this.returned(result));
    const call = (this.pending = {});
    Promise.resolve(result).then(
      (value) => (call.write = () => this.returned(value)),
      (error) => (call.write = () => this.raised(error)),
    );
    return PENDING;
  }

  callAnObject() {
    const call = (this.pending = {});
    const write = (bytes) => {
      this.begin();
      this.runner.writer.raw(bytes);
    };
    const fail = (error) => {
      throw error;
    };
    this.objects.answer().then(
      (bytes) => (call.write = () => write(bytes)),
      (error) => (call.write = () => fail(error)),
    );
    return PENDING;
  }

  resume() {
    if (this.pending.write) return this.send(this.pending.write);
    this.timers.fireNext();
    return PENDING;
  }

  /** Text that changes when the argument does. JSON is many times faster, where it can serve. */
  snapshot(argument) {
    if (argument === undefined) return "";
    try {
      if (this.settings.reads_typed) return JSON.stringify(argument);
    } catch {
      // The call has put something there that JSON can't hold.
    }
    const { writer } = this.scratch;
    [writer.position, this.scratch.path] = [0, []];
    this.scratch.write(argument);
    return writer.bytes.subarray(0, writer.position).join();
  }

  changed() {
    const isChanged = ([index], at) => this.snapshot(this.given[index]) !== this.before[at];
    return this.settings.watched.filter(isChanged).map(([index, name]) => [name, this.given[index]]);
  }

  send(write) {
    try {
      write();
      return VALUE;
    } catch (error) {
      if (error instanceof TooLong) return this.runner.bare(ANSWER_TOO_LONG);
      if (!(error instanceof Incomparable)) throw error;
      this.runner.bare(WRONG_TYPE);
      this.runner.writer.raw(utf8(error.message));
      return WRONG_TYPE;
    }
  }

  returned(result) {
    if (this.settings.writes_typed && this.writeTyped(result) && this.changed().length === 0) return;
    this.begin();
    try {
      // A generator runs only now, and so may still throw, or change an argument.
      this.writer.write(result);
    } catch (error) {
      if (error instanceof Incomparable || error instanceof TooLong) throw error;
      return this.raised(error);
    }
    this.writer.fields(this.changed());
  }

  writeTyped(result) {
    this.writer.tag(PLAIN);
    try {
      this.runner.write(result);
      return true;
    } catch {
      return false;
    }
  }

  raised(error) {
    this.begin();
    this.writeRaised(this.writer, error);
    this.writer.fields(this.changed());
  }

  writeRaised(writer, error) {
    const message = messageOf(error instanceof Error ? error.message : error);
    writer.texts(TAG.RAISED, "javascript", this.classOf(error), message);
  }

  begin() {
    this.runner.bare();
    this.writer.path = [];
    this.writer.tag(DESCRIBED);
    this.writer.tag(TAG.WITH_EFFECTS);
  }

  /** Returns the name under which what was thrown is an answer. If it is none, throws it again as a failure. */
  classOf(error) {
    const { listed, slips, accepts_unlisted } = this.settings;
    const message = messageOf(error);
    // With no memory left for an error, QuickJS throws `null`.
    const isALimit = error === null || STACK_OVERFLOW.test(message) || NO_MEMORY.test(message);
    if (isALimit || this.runner.host.isUnsupported(message)) throw error;
    const classes = error instanceof Error && error.name !== "Error" ? [String(error.name)] : [];
    for (let kind = Object(error); (kind = Object.getPrototypeOf(kind)); ) classes.push(kind.constructor?.name ?? "");
    // Every error is an `Error`, so listing that excuses no slip.
    const decisive = classes.find((name) => listed.includes(name) || slips.includes(name));
    if (listed.includes(decisive)) return decisive;
    if (decisive !== undefined || !accepts_unlisted) throw error;
    return classes[0] ?? "Object";
  }
}
