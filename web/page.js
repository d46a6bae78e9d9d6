// @ts-check
// The page: starts the worker, paints its frames, and does what only a page can, such as downloads and storage.

import init, { Canvas } from "./weft.js";
import { chosenFiles, droppedFiles, linkedFiles } from "./files.js";

/** Several sites can share a host, and so its storage. */
const STORAGE_PREFIX = "weft:";
/** Shorter work is not worth a note. */
const PATIENCE_MS = 400;

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @returns {HTMLElementTagNameMap[Tag]} */
const element = (tag) => /** @type {any} */ (document.querySelector(tag));

/** Set while the note says something that the user must answer. */
let isAsking = false;

/**
 * Shows the note, or hides it if there is no text.
 * @param {string} text
 * @param {{share?: number, isWorking?: boolean, button?: [string, () => void]}} parts
 */
function note(text, { share, isWorking = false, button } = {}) {
  if (isAsking && (isWorking || !text)) return;
  isAsking = Boolean(text) && !isWorking;
  element("div").hidden = !text;
  element("span").textContent = text;
  element("progress").hidden = !isWorking;
  share === undefined ? element("progress").removeAttribute("value") : (element("progress").value = share);
  Object.assign(element("button"), { hidden: !button, textContent: button?.[0], onclick: button?.[1] });
}

/** @param {string} text */
function warn(text) {
  note(text, { button: ["Close", () => ((isAsking = false), note(""))] });
}

/** The address may name the trace that was too much, so only a lab is opened again. */
function startAgain() {
  const lab = new URLSearchParams(location.search).get("lab");
  location.assign(location.pathname + (lab ? `?${new URLSearchParams({ lab })}` : ""));
}

/** @param {string} text */
function stop(text) {
  note(text, { button: ["Start again", startAgain] });
}

/** @returns {[string, string][]} */
function keptFiles() {
  try {
    const own = Object.entries(localStorage).filter(([key]) => key.startsWith(STORAGE_PREFIX));
    return own.map(([key, text]) => [key.slice(STORAGE_PREFIX.length), text]);
  } catch {
    return []; // The user is told when something is to be kept.
  }
}

/** @param {{path: string, text?: string}} file */
function keep({ path, text }) {
  try {
    text === undefined ? localStorage.removeItem(STORAGE_PREFIX + path) : localStorage.setItem(STORAGE_PREFIX + path, text);
  } catch {
    warn("This browser does not let Weft keep your progress and notes. Hand in, or save a workspace, before you leave.");
  }
}

/** @param {{name: string, bytes: Uint8Array<ArrayBuffer>}} file */
function download({ name, bytes }) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function start() {
  const worker = new Worker("worker.js", { type: "module" });
  worker.onerror = () => stop("Weft's worker cannot start in this browser. Try a newer one, or the desktop program.");
  /** @param {string} kind @param {unknown} value */
  const send = (kind, value) => worker.postMessage({ kind, value });
  Object.assign(globalThis, { host: { send_input: (/** @type {Uint8Array} */ input) => send("input", input.slice()) } });

  const packed = await (await fetch("weft_bg.wasm.gzip")).blob();
  const module = await WebAssembly.compile(await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
  send("start", { module, kept: keptFiles(), address: location.origin + location.pathname });
  await init({ module_or_path: module });
  const canvas = await Canvas.start(element("canvas"));

  let [timer, share] = [0, /** @type {number | undefined} */ (undefined)];
  const showWork = () => note("Working…", { isWorking: true, share, button: ["Stop, and start again", startAgain] });
  /** @type {Record<string, (value: any) => void>} */
  const handlers = {
    frame: (bytes) => canvas.show(bytes),
    wake: () => canvas.wake(),
    working: () => ((share = undefined), (timer = setTimeout(() => ((timer = 0), showWork()), PATIENCE_MS))),
    progress: (value) => ((share = value), timer || showWork()),
    worked: () => (clearTimeout(timer), note("")),
    title: (title) => (document.title = title),
    choose: async (isFolder) => send("open", await chosenFiles(isFolder)),
    failed: stop,
    download,
    keep,
  };
  worker.onmessage = ({ data }) => handlers[data.kind]?.(data.value);

  addEventListener("storage", ({ key, newValue }) => {
    if (key?.startsWith(STORAGE_PREFIX)) send("restore", [key.slice(STORAGE_PREFIX.length), newValue ?? undefined]);
  });
  // These come before eframe's own, which cannot take a folder.
  addEventListener("dragover", (event) => (event.preventDefault(), event.stopPropagation()), true);
  addEventListener("drop", (event) => {
    event.preventDefault();
    event.stopPropagation();
    if (event.dataTransfer) droppedFiles(event.dataTransfer).then((files) => send("open", files), (why) => warn(String(why)));
  }, true);

  element("canvas").focus();
  try {
    const files = await linkedFiles(location.search, (name) => note(`Fetching ${name}…`, { isWorking: true }));
    send("follow", { files, query: location.search });
    note("");
  } catch (why) {
    warn(why instanceof Error ? why.message : String(why));
  }
}

start().catch((why) => stop(`Weft cannot start here: ${why}. It needs WebAssembly and WebGL2, and must come from a web server.`));
