// Starts Pyodide on the files of our archives, in a worker or under Node.

/** @typedef {[path: string, content: Uint8Array][]} Files */

const BLOCK = 512; // bytes of a tar file

/**
 * The files of a tar archive in the ustar format.
 * @param {ArrayBuffer} archive
 * @returns {Files}
 */
export function untar(archive) {
  const [bytes, decoder] = [new Uint8Array(archive), new TextDecoder()];
  /** @type {(start: number, length: number) => string} */
  const field = (start, length) => decoder.decode(bytes.subarray(start, start + length)).split("\0")[0];
  /** @type {Files} */ const files = [];
  for (let at = 0; bytes[at]; ) {
    const [folder, name, size] = [field(at + 345, 155), field(at, 100), parseInt(field(at + 124, 12), 8)];
    files.push([folder ? `/${folder}/${name}` : `/${name}`, bytes.subarray(at + BLOCK, at + BLOCK + size)]);
    at += BLOCK * (1 + Math.ceil(size / BLOCK));
  }
  return files;
}

/**
 * Pyodide's settings for a file system that holds these files. They include the standard library, unpacked, since
 * Python compiles a module twice if it is in a zip.
 * @param {Promise<Files>} files
 */
export function settingsFor(files) {
  return {
    env: { PYTHONPATH: "/library" },
    /** @param {any} FS */
    async fsInit(FS) {
      const folders = new Set();
      for (const [path, content] of await files) {
        const folder = path.slice(0, path.lastIndexOf("/"));
        if (!folders.has(folder)) FS.mkdirTree(folder);
        folders.add(folder);
        FS.writeFile(path, content, { canOwn: true });
      }
    },
  };
}
