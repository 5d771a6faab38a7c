// Runs a version on the inputs in the shared channel, which drivers/rust/channel.rs lays out.
// The first input is the job, and its result says whether the version loaded.
/* global Runner, START_MILLISECONDS, VALUE, ABORT, OUT_OF_MEMORY, ANSWER_TOO_LONG, EXIT, RELOADED, FRAME_HEAD_BYTES */
/* global PENDING, Tracer, loadInItsProject */

const { readSync, writeSync } = require("node:fs");
const { isBuiltin } = require("node:module");
const { startupSnapshot } = require("node:v8");
const { compileFunction } = require("node:vm");

const DESCRIPTOR = 3;
const HEADER_BYTES = 56;
const ANSWERS_PER_WRITE = 256;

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

/**
 * Runs the top level anew before each batch, and writes many answers at once. It stops at anything but a value, and
 * the lab then gives each batch a process of its own.
 */
function answerBatches(runner, channel, offsets, { batch, room, mostAnswerBytes }) {
  const writer = runner.writer;
  const frames = Buffer.alloc(2 * (FRAME_HEAD_BYTES + mostAnswerBytes));
  let length = 0;
  runner.takeJob(channel, offsets[0]);
  for (let index = 0; index < offsets.length; index++) {
    const startsABatch = index > 1 && (index - 1) % batch === 0;
    if (startsABatch && runner.load() !== VALUE) return;
    const tag = index === 0 ? runner.load() : runner.answer(channel, offsets[index]);
    const frameBytes = writer.position;
    room -= frameBytes;
    if (tag !== VALUE || frameBytes > FRAME_HEAD_BYTES + mostAnswerBytes || room < 0) return;

    const bytes = writer.bytes;
    bytes[0] = VALUE;
    writer.view.setUint32(1, frameBytes - FRAME_HEAD_BYTES, true);
    for (let at = 0; at < frameBytes; at++) frames[length++] = bytes[at];
    if (index % ANSWERS_PER_WRITE === 0 || index === offsets.length - 1 || 2 * length > frames.length) {
      writeSync(DESCRIPTOR, frames, 0, length);
      length = 0;
    }
  }
}

async function main() {
  const header = read(HEADER_BYTES);
  const word = (position) => Number(header.readBigUInt64LE(8 * position));
  const [inputs, framesStart, size, mostAnswerBytes, batch] = [1, 2, 3, 4, 6].map(word);
  const channel = read(framesStart);
  const offsets = new Uint32Array(channel.buffer, HEADER_BYTES, inputs);
  const [endAtOnce, afterWaitingJobs] = [process.reallyExit, setImmediate];

  pinTheClock();
  const runner = new Runner({
    compile: (body, parameters) => compileFunction(body, parameters, { filename: "version.js" }),
    require: requireBuiltIn,
    loadInItsProject: (project, name) => loadInItsProject(project, name, runner.caller.settings.traced_files),
    lineOf: (error) => /version\.js:(\d+)/.exec(error?.stack)?.[1] ?? "",
    isUnsupported: () => false,
  });
  Object.assign(process, { exit: () => runner.stop(EXIT), abort: () => runner.stop(ABORT) });

  // What a version leaves behind may fail later, and must not end the call that is then under way.
  process.on("unhandledRejection", () => {});

  if (batch > 0) {
    answerBatches(runner, channel, offsets, { batch, room: size - framesStart, mostAnswerBytes });
    endAtOnce(0);
  }

  const writer = runner.writer;
  let [tag, position, tracer] = [VALUE, framesStart];
  const hasRoom = () => position + FRAME_HEAD_BYTES + mostAnswerBytes <= size;
  const send = (kind) => {
    writer.bytes[0] = kind;
    writer.view.setUint32(1, writer.position - FRAME_HEAD_BYTES, true);
    position += writeSync(DESCRIPTOR, writer.bytes, 0, writer.position);
  };
  for (let index = 0; index < inputs && hasRoom() && tag !== OUT_OF_MEMORY; index++) {
    if (index === 0) {
      runner.takeJob(channel, offsets[0]);
      if (runner.caller?.settings.traced_files) tracer = new Tracer(runner);
    }
    if (tag !== VALUE) {
      if (runner.load() !== VALUE) break;
      send(runner.bare(RELOADED));
      if (!hasRoom()) break;
    }
    tag = index === 0 ? runner.load() : runner.answer(channel, offsets[index]);
    while (tag === PENDING) {
      await new Promise((goOn) => afterWaitingJobs(goOn));
      tag = runner.resume();
    }
    if (index === 0) tracer?.endLoading();
    else tag = tracer?.endCall() ?? tag;
    if (writer.position > FRAME_HEAD_BYTES + mostAnswerBytes) tag = runner.bare(ANSWER_TOO_LONG);
    send(tag);
  }
  // Skips the version's timers and exit handlers, which could hang.
  endAtOnce(0);
}

if (startupSnapshot.isBuildingSnapshot()) startupSnapshot.setDeserializeMainFunction(main);
else main();
