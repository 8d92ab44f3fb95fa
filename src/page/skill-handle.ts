import type { Limits } from '../protocol/limits.js';
import type { SkillProgress } from '../protocol/skills.js';
import type { Connection } from './connection.js';
import { toSkillInput } from './skill-input.js';
import type { AgentSkills } from './skills.js';

/** `changes` gets a `change` event whenever the worker says that the skills changed. */
export function skillsHandle(connection: Connection, changes: EventTarget, limits: Limits): AgentSkills {
  return {
    list: () => connection.call((api) => api.skills.list()),
    async add(source, { onProgress } = {}) {
      const reading = toSkillInput(source, limits.dropFiles, (done) => onProgress?.({ done, total: 0 }));
      const [input] = await Promise.all([reading, connection.call(async () => {})]);
      const callbacks = connection.pack({
        onProgress: onProgress && (async (progress: SkillProgress) => onProgress(progress)),
      });
      return connection.call((api) => api.skills.add(input, callbacks)).finally(() => connection.release(callbacks));
    },
    remove: (name) => connection.call((api) => api.skills.remove(name)),
    restore: (name) => connection.call((api) => api.skills.restore(name)),
    setEnabled: (name, on) => connection.call((api) => api.skills.setEnabled(name, on)),
    export: (name) => connection.call((api) => api.skills.export(name)),
    diagnostics: () => connection.call((api) => api.skills.diagnostics()),
    subscribe(listener) {
      const notify = () => listener();
      changes.addEventListener('change', notify);
      return () => changes.removeEventListener('change', notify);
    },
  };
}
