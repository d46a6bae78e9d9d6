// @ts-check
// The worker: runs Weft's window and its jobs, and tells the page what to paint.

import init, { App, restore } from "./weft.js";

/** @typedef {import("./files.js").NamedFile} NamedFile */

/** Each read of a file costs a call into the browser, so a small one reads this far ahead. */
const READ_AHEAD_BYTES = 1 << 20;
const PROGRESS_EVERY_MS = 100;
/** More work waits this long for the frame that shows the last. A hidden tab may not ask for one. */
const FRAME_PATIENCE_MS = 100;
const OUT_OF_MEMORY = "This needs more memory than the browser gives a page. The desktop program of Weft opens traces of any size.";

/** @type {App} */
let app;
/** @type {Blob[]} */
const files = [];
let ahead = { file: -1, start: 0, bytes: new Uint8Array() };
let [panic, hasFailed, lastProgress, isFrameDue] = ["", false, 0, false];
let [workTimer, wakeTimer, wakeAt] = [0, 0, Infinity];

/** @param {string} kind @param {unknown} [value] @param {Transferable[]} transfer */
const send = (kind, value, transfer = []) => postMessage({ kind, value }, { transfer });

/** What the module calls. */
const host = {
  /** @param {number} file @param {number} start @param {Uint8Array} buffer */
  read(file, start, buffer) {
    if (file !== ahead.file || start < ahead.start || start + buffer.length > ahead.start + ahead.bytes.length) {
      const piece = files[file].slice(start, start + Math.max(buffer.length, READ_AHEAD_BYTES));
      ahead = { file, start, bytes: new Uint8Array(new FileReaderSync().readAsArrayBuffer(piece)) };
    }
    buffer.set(new Uint8Array(ahead.bytes.buffer, start - ahead.start, buffer.length));
  },
  /** @param {number} share */
  show_progress(share) {
    if (performance.now() < lastProgress + PROGRESS_EVERY_MS) return;
    lastProgress = performance.now();
    send("progress", share);
  },
  /** @param {number} delay */
  repaint_in(delay) {
    isFrameDue ||= delay === 0;
    if (performance.now() + delay >= wakeAt || delay > 1e9) return;
    wakeAt = performance.now() + delay;
    clearTimeout(wakeTimer);
    wakeTimer = setTimeout(() => ((wakeAt = Infinity), send("wake")), delay);
  },
  download: (/** @type {string} */ name, /** @type {Uint8Array} */ bytes) => send("download", { name, bytes: bytes.slice() }),
  keep: (/** @type {string} */ path, /** @type {string | undefined} */ text) => send("keep", { path, text }),
  choose: (/** @type {boolean} */ isFolder) => send("choose", isFolder),
  set_title: (/** @type {string} */ title) => send("title", title),
  note_panic: (/** @type {string} */ message) => (panic = message),
};
Object.assign(globalThis, { host });

/** The module cannot go on after a panic, or once its memory is full. Only the first comes with a message. @param {() => unknown} action */
async function guarded(action) {
  try {
    if (!hasFailed) await action();
  } catch (why) {
    hasFailed = true;
    const isFull = panic ? panic.includes("capacity overflow") : why instanceof WebAssembly.RuntimeError || why instanceof RangeError;
    send("failed", isFull ? OUT_OF_MEMORY : `This failed through a fault in Weft (${panic || why}).`);
  }
}

/** @param {number} delay */
function workIn(delay) {
  clearTimeout(workTimer);
  workTimer = setTimeout(() => guarded(work), delay);
}

function work() {
  const started = performance.now();
  send("working");
  const due = app.work();
  send("worked", performance.now() - started);
  if (due !== undefined) workIn(Math.max(due, FRAME_PATIENCE_MS));
}

/** @param {NamedFile[]} more @returns {string[]} The files and folders at the top. */
function add(more) {
  const first = files.length;
  more.forEach(({ file }) => files.push(file));
  return app.add_files(first, more.map(({ path }) => path), Float64Array.from(more, ({ file }) => file.size));
}

/** @type {Record<string, (value: any) => unknown>} */
const handlers = {
  async start({ module, kept, address }) {
    await init({ module_or_path: module });
    for (const [path, text] of kept) restore(path, text);
    app = new App(address);
  },
  input(bytes) {
    isFrameDue = false;
    const frame = app.frame(bytes);
    send("frame", frame, [frame.buffer]);
    workIn(0);
  },
  open: (more) => app.open(add(more)),
  follow: ({ files, query }) => (add(files), app.follow(query)),
  restore: ([path, text]) => restore(path, text),
  describe: () => send("described", { ...JSON.parse(app.describe()), isFrameDue }),
};

// Starting takes a while, and the later messages must wait for it.
let queue = Promise.resolve();
onmessage = ({ data }) => (queue = queue.then(() => guarded(() => handlers[data.kind](data.value))));
