// Runs a version on the inputs in the shared channel, which drivers/rust/channel.rs lays out.
// The first input is the job, and its result says whether the version loaded.
/* global Runner, START_MILLISECONDS, VALUE, ABORT, ANSWER_TOO_LONG, EXIT, NOTHING */

const { readSync, writeSync, writevSync } = require("node:fs");
const { isBuiltin } = require("node:module");
const { compileFunction } = require("node:vm");

const DESCRIPTOR = 3;
const HEADER_BYTES = 48;
const FRAME_HEAD_BYTES = 5;

function read(length) {
  const bytes = Buffer.alloc(length);
  readSync(DESCRIPTOR, bytes, 0, length, 0);
  return bytes;
}

function pinTheClock() {
  const construct = (target, given, kind) => Reflect.construct(target, given.length ? given : [Date.now()], kind);
  Date.now = () => START_MILLISECONDS;
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, { construct, apply: () => String(new Date()) });
}

function requireBuiltIn(name) {
  if (!isBuiltin(name)) throw new Error(`Cannot find module '${name}'`);
  return require(name);
}

function main() {
  const header = read(HEADER_BYTES);
  const [inputs, framesStart, size, mostAnswerBytes] = [1, 2, 3, 4].map((at) => Number(header.readBigUInt64LE(8 * at)));
  const channel = read(framesStart);
  const offset = (index) => channel.readUInt32LE(HEADER_BYTES + 4 * index);
  const [head, progress] = [Buffer.alloc(FRAME_HEAD_BYTES), Buffer.alloc(8)];
  const endAtOnce = process.reallyExit;

  pinTheClock();
  const runner = new Runner({
    compile: (body, parameters) => compileFunction(body, parameters, { filename: "version.js" }),
    require: requireBuiltIn,
    lineOf: (error) => /version\.js:(\d+)/.exec(error?.stack)?.[1] ?? "",
    isUnsupported: () => false,
  });
  Object.assign(process, { exit: () => runner.stop(EXIT), abort: () => runner.stop(ABORT) });

  let [tag, bytes, position] = [VALUE, NOTHING, framesStart];
  for (let index = 0; index < inputs && position + FRAME_HEAD_BYTES + mostAnswerBytes <= size; index++) {
    const input = channel.subarray(offset(index), offset(index + 1));
    if (index === 0) runner.takeJob(input);
    if (index > 0 && tag !== VALUE) runner.load();
    [tag, bytes] = index === 0 ? runner.load() : runner.answer(input);
    if (bytes.length > mostAnswerBytes) [tag, bytes] = [ANSWER_TOO_LONG, NOTHING];
    head.writeUInt32LE(bytes.length, head.writeUInt8(tag));
    position += writevSync(DESCRIPTOR, [head, bytes], position);
    progress.writeUInt32LE(index + 1, progress.writeUInt32LE(position - framesStart));
    writeSync(DESCRIPTOR, progress, 0, progress.length, 0);
  }
  // Skips the version's timers and exit handlers, which could hang.
  endAtOnce(0);
}

main();
