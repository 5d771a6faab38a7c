// Builds an object and calls its methods. harness/core/src/problem/object.rs describes the input.
/* global DescribedWriter, Incomparable, TooLong, TAG, Writer, placed */
/* exported ObjectCaller */

/** An attribute that holds objects shows how the class is built, and not what it does. */
function isPlainData(value, depth = 0) {
  if (Object(value) !== value) return typeof value !== "symbol";
  const isACollection = [Array, Set, Map, Object].some((kind) => Object.getPrototypeOf(value) === kind.prototype);
  const parts = value instanceof Set || value instanceof Map ? [...value] : Object.values(value);
  return isACollection && depth < 8 && parts.every((part) => isPlainData(part, depth + 1));
}

const plainAttribute = (instance, name) => (isPlainData(instance[name]) ? instance[name] : "(not plain data)");

class ObjectCaller {
  constructor(caller, settings) {
    Object.assign(this, { caller, settings });
  }

  /** Returns the promise of a result in the described encoding, with its effects. */
  async answer() {
    const { reader, runner } = this.caller;
    reader.tag();
    const [construction, ...calls] = reader.many(() => this.readCall());
    const output = new DescribedWriter(new Writer(), this.caller.settings.max_items);
    output.writer.position = 0;
    const written = () => output.writer.bytes.subarray(0, output.writer.position);
    let instance;
    try {
      instance = Reflect.construct(runner.function, this.argumentsFor(this.settings.constructor, construction));
    } catch (error) {
      this.caller.writeRaised(output, error);
      output.fields([]);
      return written();
    }
    if (this.settings.is_a_sequence) {
      output.tag(TAG.LIST);
      output.writer.count(calls.length);
    }
    for (const call of calls) {
      // The lab drops the effects of a call that has none.
      if (this.settings.is_a_sequence) output.tag(TAG.WITH_EFFECTS);
      await this.answerOne(output, instance, call);
    }
    if (this.settings.is_a_sequence) output.fields([]);
    return written();
  }

  readCall() {
    const { reader } = this.caller;
    // The bytes that hold the call start with a tag and a length, and the call with a tag.
    reader.tag();
    reader.reader.count();
    reader.tag();
    return { name: reader.text(), given: new Map(reader.many(() => [reader.text(), reader.read()])) };
  }

  argumentsFor(member, { given }) {
    return placed(member.places, member.named_position, member.arguments.map((name) => given.get(name)));
  }

  /** The result is written at once, since a later call may change it. */
  async answerOne(output, instance, call) {
    const member = this.settings.members[call.name];
    const before = this.watched(instance, member, call).map(([, value]) => this.caller.snapshot(value));
    const start = output.writer.position;
    try {
      let result = this.resultOf(instance, member, call);
      if (result !== instance && typeof result?.then === "function") result = await result;
      if (result === instance) output.texts(TAG.MEMBER, "", "self");
      else output.write(result);
    } catch (error) {
      if (error instanceof Incomparable || error instanceof TooLong) throw error;
      [output.writer.position, output.path] = [start, []];
      this.caller.writeRaised(output, error);
    }
    const after = this.watched(instance, member, call);
    output.fields(after.filter(([, value], index) => this.caller.snapshot(value) !== before[index]));
  }

  watched(instance, member, { given }) {
    if (!this.settings.has_effects) return [];
    const attributes = this.settings.watched_attributes.map((name) => [`self.${name}`, plainAttribute(instance, name)]);
    return [...member.watched.map((name) => [name, given.get(name)]), ...attributes];
  }

  resultOf(instance, member, call) {
    if (member.kind === "attribute") return plainAttribute(instance, member.name);
    const found = instance[member.name === "[Symbol.iterator]" ? Symbol.iterator : member.name];
    return member.kind === "property" ? found : Reflect.apply(found, instance, this.argumentsFor(member, call));
  }
}
