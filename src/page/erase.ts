import { deleteDB } from 'idb';
import { AgentError, messageOf } from '../protocol/errors.js';

/** Erases a partition's database and its OPFS directory. It needs no worker, so it also erases data that none can open. */
export async function erase(partition: string): Promise<void> {
  async function both(): Promise<void> {
    await deleteDB(partition);
    const root = await navigator.storage?.getDirectory?.().catch(() => undefined);
    await root?.removeEntry(encodeURIComponent(partition), { recursive: true }).catch((error: Error) => {
      if (error.name !== 'NotFoundError') throw error;
    });
  }
  try {
    // With the lock, no tab is writing a large file.
    await (navigator.locks?.request(`${partition}:blobs`, both) ?? both());
  } catch (error) {
    throw new AgentError(
      'storage_unavailable',
      `The stored data could not be erased (${messageOf(error)}). Close this site's other tabs, then try again.`,
    );
  }
}
