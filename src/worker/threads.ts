import { threshold } from '../agent/measure.js';
import type { Threads, Workplace } from '../agent/threads.js';
import { readMessages, toMessage } from '../agent/transcript.js';
import { prepareMessage, type ExpandCommand } from '../agent/user-message.js';
import type { Config } from '../protocol/config.js';
import { NO_USAGE } from '../protocol/content.js';
import type { ThreadsApi } from '../protocol/rpc.js';
import type { Summary } from '../store/database.js';
import { deleteLogs, findSubagentLog, listThreads, readEntries, readRecord, renameLog } from '../store/logs.js';
import type { Storage } from './files.js';
import type { Load } from './load.js';
import { unpack } from './page-link.js';

const NEW: Summary = { status: 'new', todos: [], approvals: [], usage: NO_USAGE, tokens: 0, waiting: [] };

interface Parts extends Workplace {
  config: Config;
  storage: Storage;
  load: Load;
  expand: ExpandCommand;
}

/** What is behind `agent.threads` and each thread's handle. */
export function threadsApi(threads: Threads, parts: Parts): ThreadsApi {
  const { db, profile, surroundings, config, storage, load, expand } = parts;
  const changed = () => storage.announce('threads');
  return {
    list: () => listThreads(db),
    async warm() {
      // No thread has the empty id, so stopping it writes nothing, but opens what every command needs.
      await threads.stop('');
      void Promise.allSettled(profile.topics.map(async (topic) => topic.read()));
    },
    run(id, runId, input, begun?: boolean) {
      const { message, format } = unpack(input);
      const prepare =
        message && (() => prepareMessage(message, format?.schema, surroundings(id), profile, expand, config.context));
      return threads.run(id, runId, prepare, format?.check, begun);
    },
    watch: async (id, on) => void threads.watched[on ? 'add' : 'delete'](id),
    decide: (...args) => threads.decide(...args),
    stop: (id) => threads.stop(id),
    async messages(id, page) {
      await threads.live(id);
      if (page.callId === undefined) return readMessages(db, id, page);
      const log = await findSubagentLog(db, id, page.callId);
      return log ? readMessages(db, log, page, `${page.callId}/`) : [];
    },
    async state(id) {
      const { tokens, waiting, ...state } = (await threads.live(id)) ?? (await readRecord(db, id))?.state ?? NEW;
      const read = async (seq: number) => toMessage((await readEntries(db, id, seq, seq))[0]!, seq)!;
      const limit = Math.floor(threshold({ run: config, profile }));
      return { ...state, context: { tokens, limit }, waiting: await Promise.all(waiting.map(read)) };
    },
    async rename(id, title) {
      await threads.live(id);
      await renameLog(db, id, title);
      changed();
    },
    async fork(id, ...rest) {
      await threads.live(id);
      await (await load('upkeep')).fork({ db, tmp: storage.tmp }, id, ...rest);
      changed();
    },
    delete: (id) =>
      threads
        .stop(id, () => storage.tmp(id).write([{ path: '/', data: null }], (tx) => deleteLogs(tx, id)))
        .then(changed),
  };
}
