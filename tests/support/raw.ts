/** The size of the one large file of a stored-format fixture. */
const LARGE = 1_100_000;

/** That file's bytes. They come from a seed, so that a fixture need not hold them. */
export function largeFile() {
  let state = 1;
  return Buffer.from(Uint8Array.from({ length: LARGE }, () => (state = (state * 48271) % 2147483647) >> 8));
}

/**
 * Runs in a page. `raw.dump()` reads the default agent's IndexedDB and OPFS as JSON, with no code of deeptab's, and
 * `raw.load(dump, large)` writes them. `raw.view()` is all that the public API shows of them.
 */
export function rawStorage() {
  const NAME = 'deeptab:["default",""]';
  const done = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = request.oncomplete = () => resolve(request.result);
      request.onerror = request.onabort = () => reject(request.error);
    });
  const folder = async () =>
    (await navigator.storage.getDirectory()).getDirectoryHandle(encodeURIComponent(NAME), { create: true });
  const within = (value, each) =>
    Array.isArray(value)
      ? value.map(each)
      : Object.fromEntries(Object.entries(value).map(([key, child]) => [key, each(child)]));
  const encode = (value) => {
    if (value === undefined) return { $undefined: true };
    if (value instanceof Uint8Array) return { $bytes: value.toBase64() };
    return value && typeof value === 'object' ? within(value, encode) : value;
  };
  const decode = (value) => {
    if (!value || typeof value !== 'object') return value;
    if ('$bytes' in value) return Uint8Array.fromBase64(value.$bytes);
    return value.$undefined ? undefined : within(value, decode);
  };
  const digest = async (bytes) => new Uint8Array(await crypto.subtle.digest('SHA-256', bytes)).toHex();

  async function dump() {
    const db = await done(indexedDB.open(NAME));
    const stores = {};
    for (const name of db.objectStoreNames) {
      const store = db.transaction(name).objectStore(name);
      const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
      stores[name] = { keyPath: store.keyPath, records: keys.map((key, at) => [key, encode(values[at])]) };
    }
    db.close();
    return { version: db.version, stores, opfs: await Array.fromAsync((await folder()).keys()) };
  }

  async function load({ version, stores, opfs }, large) {
    const opening = indexedDB.open(NAME, version);
    opening.onupgradeneeded = () => {
      for (const [name, { keyPath, records }] of Object.entries(stores)) {
        const store = opening.result.createObjectStore(name, { keyPath });
        for (const [key, value] of records) store.add(decode(value), keyPath ? undefined : key);
      }
    };
    (await done(opening)).close();
    for (const name of opfs) {
      const file = await (await (await folder()).getFileHandle(name, { create: true })).createWritable();
      await file.write(Uint8Array.fromBase64(large));
      await file.close();
    }
  }

  async function view() {
    const digests = async (files, pattern) => {
      const paths = await files.glob(pattern);
      return Promise.all(paths.map(async (path) => [path, await digest(await files.read(path))]));
    };
    const threads = [];
    for (const info of await agent.threads()) {
      const thread = agent.thread(info.id);
      const { context: _, ...state } = await thread.state();
      const [messages, child] = [await thread.messages(), await thread.messages({ callId: 'child' })];
      threads.push({ ...info, state, messages, child, tmp: await digests(thread.files, '/tmp/**') });
    }
    const { name, description, resources, enabled } = (await agent.skills.list()).find(({ name }) => name === 'tea');
    const files = await digests(agent.files, '/{workspace,memories,skills/tea}/**');
    const skill = { name, description, resources, enabled };
    return JSON.parse(JSON.stringify({ threads, files, skill, draft: await agent.preferences.get('draft') }));
  }

  window.raw = { dump, load, view };
}
