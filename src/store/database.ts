import { openDB, type DBSchema, type IDBPDatabase, type IDBPTransaction, type StoreNames } from 'idb';
import type { Entry } from '../protocol/entries.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import type { Bytes } from '../protocol/files.js';
import type { ThreadInfo, ThreadState } from '../protocol/thread.js';

/** The version of the stored format, which is also the database's. */
export const FORMAT = 1;

/** A thread's state as it is stored: `tokens` are those of its context, and `waiting` has the numbers of entries. */
export type Summary = Omit<ThreadState, 'context' | 'waiting'> & { tokens: number; waiting: number[] };

/** The head of a log. */
export interface LogRecord extends ThreadInfo {
  /** The sequence number of the last entry. They count from 1, with no gaps. */
  last: number;
  /** The sequence number from which to read. */
  epoch: number;
  /** Derived from the log, so that showing a thread need not read it. */
  state: Summary;
}

/** A file's metadata is its key, so that a listing reads no contents. `blob` names its OPFS file, or is ''. */
export type FileKey = [volume: string, path: string, size: number, modified: number, blob: string];

interface Schema extends DBSchema {
  logs: { key: string; value: LogRecord };
  entries: { key: [log: string, seq: number]; value: Entry };
  files: { key: FileKey; value: Bytes | null };
}

type Stores = StoreNames<Schema>[];
/** An open IndexedDB transaction. It commits once it is idle, so await nothing but its own requests. */
export type Transaction<Mode extends IDBTransactionMode = 'readwrite'> = IDBPTransaction<Schema, Stores, Mode>;

/** More work for a write's transaction, which then spans every store. It may await only that transaction's requests. */
export type Alongside = (tx: Transaction) => Promise<void>;

/** The IndexedDB database of one `name` and `user`. Every failure leaves it as an `AgentError`. */
export class Database {
  /** Also the prefix of this partition's locks, channels and OPFS directory. */
  readonly name: string;
  readonly #connection: IDBPDatabase<Schema>;

  private constructor(name: string, connection: IDBPDatabase<Schema>) {
    this.name = name;
    this.#connection = connection;
  }

  /** `onGone` is called if the database is erased or upgraded while it is open. This connection is then of no more use. */
  static async open(name: string, onGone: (erased: boolean) => void): Promise<Database> {
    try {
      const connection: IDBPDatabase<Schema> = await openDB<Schema>(name, FORMAT, {
        upgrade(db, _old, _new, _tx, event) {
          const { dataLossMessage } = event as { dataLossMessage?: string };
          if (dataLossMessage) console.error(`deeptab: the browser erased this site's stored data: ${dataLossMessage}`);
          db.createObjectStore('logs', { keyPath: 'id' });
          db.createObjectStore('entries');
          db.createObjectStore('files');
        },
        blocking(_, next) {
          connection.close();
          onGone(!next);
        },
        terminated: () => onGone(true),
      });
      return new Database(name, connection);
    } catch (error) {
      throw storageError(error);
    }
  }

  read<T>(stores: Stores, work: (tx: Transaction<'readonly'>) => Promise<T>): Promise<T> {
    return this.#transact(stores, 'readonly', work);
  }

  /**
   * Resolves once committed. If `work` throws, nothing is written. Every write takes in `logs`, so that no two overlap:
   * Chromium, if killed while two are open in one database, finds it corrupt at its next start and erases it.
   */
  write<T>(stores: Stores, work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.#transact([...stores, 'logs'], 'readwrite', work);
  }

  async #transact<T, Mode extends IDBTransactionMode>(
    stores: Stores,
    mode: Mode,
    work: (tx: Transaction<Mode>) => Promise<T>,
  ): Promise<T> {
    let tx: Transaction<Mode> | undefined;
    try {
      tx = this.#connection.transaction(stores, mode);
      tx.done.catch(() => {});
      const result = await work(tx);
      if (mode === 'readonly') return result;
      // Left to itself, it would first wait to hear from each request.
      tx.commit();
      await tx.done;
      return result;
    } catch (error) {
      try {
        tx?.abort();
      } catch {
        // It had ended already.
      }
      throw storageError(tx?.error ?? error);
    }
  }
}

/** What the browser threw, as an `AgentError` that names the remedy. One that is that already passes unchanged. */
export function storageError(error: unknown): Error {
  switch ((error as Partial<Error> | undefined)?.name) {
    case 'AgentError':
      return error as AgentError;
    case 'QuotaExceededError':
      return new AgentError(
        'storage_full',
        'The browser has no more storage for this site, so the write was not made. Delete threads or files, or free disk space.',
      );
    case 'NotReadableError':
    case 'NotFoundError':
      return new AgentError('not_found', 'A file changed, moved or was removed after it was chosen. Choose it again.');
    case 'VersionError':
      return new AgentError(
        'newer_format',
        'The stored data comes from a newer version of deeptab and was left untouched. Reload the page, or upgrade deeptab.',
      );
    default:
      return new AgentError(
        'storage_unavailable',
        `Browser storage cannot be used (${messageOf(error)}). Allow this site to store data, then reload the page.`,
      );
  }
}
