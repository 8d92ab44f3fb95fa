import type { Limits } from '../protocol/limits.js';
import type { InstallCalls } from '../protocol/rpc.js';
import type { Connection } from './connection.js';
import { toSkillInput } from './skill-input.js';
import type { AgentSkills } from './skills.js';

/** How many files cross to the worker at once. */
const BATCH = 500;

/** `changes` gets a `change` event whenever the worker says that the skills changed. */
export function skillsHandle(connection: Connection, changes: EventTarget, limits: Limits): AgentSkills {
  return {
    list: () => connection.call((api) => api.skills.list()),
    async add(source, { onProgress } = {}) {
      const reading = toSkillInput(source, limits.dropFiles, (done) => onProgress?.({ done, total: 0 }));
      const [input] = await Promise.all([reading, connection.call(async () => {})]);
      const files = 'files' in input ? Object.entries(input.files) : [];
      const calls = connection.pack<InstallCalls>({
        moreFiles: async () => files.splice(0, BATCH),
        onProgress: async (progress) => onProgress?.(progress),
      });
      const bare = 'files' in input ? { ...input, files: {} } : input;
      return connection.call((api) => api.skills.add(bare, calls), false).finally(() => connection.release(calls));
    },
    remove: (name) => connection.call((api) => api.skills.remove(name)),
    restore: (name) => connection.call((api) => api.skills.restore(name)),
    setEnabled: (name, on) => connection.call((api) => api.skills.setEnabled(name, on)),
    export: (name) => connection.call((api) => api.skills.export(name)),
    diagnostics: () => connection.call((api) => api.skills.diagnostics()),
    failures: () => connection.call((api) => api.skills.failures()),
    subscribe(listener) {
      const notify = () => listener();
      changes.addEventListener('change', notify);
      return () => changes.removeEventListener('change', notify);
    },
  };
}
