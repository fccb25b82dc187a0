// Starts Pyodide on the files of our archives, in a worker or under Node.

const BLOCK = 512; // bytes of a tar file

/**
 * Write the files of a tar archive, in the ustar format, to Pyodide's file system.
 * @param {any} FS
 * @param {ArrayBuffer} archive
 */
export function unpack(FS, archive) {
  const [bytes, decoder, folders] = [new Uint8Array(archive), new TextDecoder(), new Set()];
  /** @type {(start: number, length: number) => string} */
  const field = (start, length) => decoder.decode(bytes.subarray(start, start + length)).split("\0")[0];
  for (let at = 0; bytes[at]; ) {
    const path = ["", field(at + 345, 155), field(at, 100)].join("/").replace("//", "/");
    const [folder, size] = [path.slice(0, path.lastIndexOf("/")), parseInt(field(at + 124, 12), 8)];
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    FS.writeFile(path, bytes.subarray(at + BLOCK, at + BLOCK + size), { canOwn: true });
    at += BLOCK * (1 + Math.ceil(size / BLOCK));
  }
}

/**
 * Pyodide's settings. The standard library is unpacked, since Python compiles a module twice if it is in a zip.
 * Docstrings are left out, which is smaller and quicker.
 * @param {Promise<ArrayBuffer>} library An archive that holds it.
 */
export function settingsFor(library) {
  return {
    env: { PYTHONPATH: "/library", PYTHONOPTIMIZE: "2" },
    fsInit: async (/** @type {any} */ FS) => unpack(FS, await library),
  };
}
