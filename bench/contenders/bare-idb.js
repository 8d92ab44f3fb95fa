const settled = (target, event) =>
  new Promise((resolve, reject) =>
    Object.assign(target, { [`on${event}`]: () => resolve(target.result), onerror: reject }),
  );

/** The floor for a record a file: one IndexedDB transaction on the page, with no worker, no folders and no checks. */
export function open() {
  const opening = indexedDB.open('files');
  opening.onupgradeneeded = () => opening.result.createObjectStore('files');
  const db = settled(opening, 'success');
  return {
    async writeAll(contents) {
      const tx = (await db).transaction('files', 'readwrite');
      const encoder = new TextEncoder();
      for (const [path, text] of Object.entries(contents)) tx.objectStore('files').put(encoder.encode(text), path);
      await settled(tx, 'complete');
    },
    async grep(text) {
      const store = (await db).transaction('files').objectStore('files');
      const [paths, values] = await Promise.all(
        [store.getAllKeys(), store.getAll()].map((one) => settled(one, 'success')),
      );
      const decoder = new TextDecoder();
      return paths.filter((_, index) => decoder.decode(values[index]).includes(text));
    },
  };
}
