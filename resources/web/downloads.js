// Fetches and unpacks the archives. That happens on the page's thread, so that Python can start meanwhile.

/**
 * Each archive's content, by its name. They are compressed by us, and do not depend on the type that a server gives.
 * @param {(bytes: number) => void} progressed It hears how many have come in all.
 */
export function downloadArchives(progressed) {
  let loaded = 0;
  const names = ["interpreter", "library", "packages", "site"];
  return names.map((name) => ({ name, content: unzipped(`${name}.bin`, (bytes) => progressed((loaded += bytes))) }));
}

/** @type {(file: string, came: (bytes: number) => void) => Promise<ArrayBuffer>} */
async function unzipped(file, came) {
  const response = await fetch(new URL(file, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`The file ${file} is missing (${response.status}).`);
  const counter = new TransformStream({
    transform(chunk, controller) {
      came(chunk.length);
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
