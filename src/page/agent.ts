import { randomId } from '../protocol/text.js';
import type { Agent } from './api.js';
import { Connection } from './connection.js';
import { filesHandle } from './files.js';
import { Hub } from './hub.js';
import { toConfig, type AgentOptions } from './options.js';
import { skillsHandle } from './skill-handle.js';
import { threadHandle } from './thread.js';

/** Makes an agent. It returns at once, or throws `invalid_options`; the worker starts on first use. */
export function createAgent(options: AgentOptions = {}): Agent {
  const { config, reading } = toConfig(options);
  reading.catch(() => {}); // The first call reports it.
  const skillChanges = new EventTarget();
  const onSkills = async () => skillChanges.dispatchEvent(new Event('change'));
  const connection = new Connection(config.assets, () => reading.then(() => ({ ...config, onSkills })));
  const hub = new Hub();
  connection.onEvents = (batch) => hub.deliver(batch);

  return {
    thread: (id = randomId()) => threadHandle(connection, hub, id),
    threads: () => connection.call((api) => api.threads.list()),
    subscribe: (listener) => hub.subscribe(undefined, listener),
    skills: skillsHandle(connection, skillChanges, config.limits),
    files: filesHandle(connection),
    warm: () => connection.call(async () => {}),
    close: () => connection.close(),
  };
}
