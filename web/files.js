// @ts-check
// The ways in which files reach the page. None is read here: the worker reads each in pieces, when it needs them.

/** @typedef {{path: string, file: Blob}} NamedFile */

/** @param {boolean} isFolder @returns {Promise<NamedFile[]>} */
export function chosenFiles(isFolder) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, webkitdirectory: isFolder });
  return new Promise((resolve) => {
    input.onchange = () => resolve([...(input.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
    input.click();
  });
}

/** @param {DataTransfer} transfer @returns {Promise<NamedFile[]>} */
export async function droppedFiles(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const all = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesBeneath(entry) : file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(all)).flat();
}

/** @param {FileSystemEntry} entry @returns {Promise<NamedFile[]>} */
async function filesBeneath(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Promise<NamedFile[]>[]} */
  const found = [];
  // A reader gives only some of the entries at a time.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    found.push(...some.map(filesBeneath));
  }
  return (await Promise.all(found)).flat();
}

/**
 * Fetches the traces and the lab that a link names. They must lie on the page's own site.
 * @param {string} query @param {(name: string) => void} announce @returns {Promise<NamedFile[]>}
 */
export async function linkedFiles(query, announce) {
  const keys = new URLSearchParams(query);
  /** @type {NamedFile[]} */
  const files = [];
  /** @param {string} path @param {boolean} isNeeded */
  const get = async (path, isNeeded) => {
    const address = new URL(path, location.href);
    if (address.origin !== location.origin) throw new Error(`The link names ${path}, which is not on this site.`);
    announce(path);
    const response = await fetch(address);
    // Some servers answer with a page of their own for a file that they lack.
    const isThere = response.ok && !response.headers.get("content-type")?.includes("text/html");
    if (isThere) files.push({ path: path.split("/").at(-1) ?? path, file: await response.blob() });
    else if (isNeeded) throw new Error(`The link names ${path}, which this site does not have.`);
  };
  for (const path of [...keys.getAll("trace"), ...keys.getAll("lab").filter((lab) => /\.zip$/i.test(lab))]) {
    await get(path, true);
    const stem = path.match(/^(.*)\.prv(\.\w+)?$/)?.[1];
    for (const ending of stem ? [".pcf", ".row"] : []) await get(stem + ending, false);
  }
  return files;
}
