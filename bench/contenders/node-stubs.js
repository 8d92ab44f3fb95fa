// `deepagents/browser` imports these from Node.

/** A browser cannot carry context across awaits, so this carries none. */
export class AsyncLocalStorage {
  getStore() {}
  enterWith() {}
  run(_store, work, ...args) {
    return work(...args);
  }
}

/** No row reaches this. */
export function createHash() {
  throw new Error('node:crypto is not available in a browser.');
}
