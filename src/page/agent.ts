import { partitionOf } from '../protocol/rpc.js';
import { randomId } from '../protocol/text.js';
import type { Agent } from './api.js';
import { Connection } from './connection.js';
import { filesHandle } from './files.js';
import { Hub } from './hub.js';
import { toConfig, type AgentOptions } from './options.js';
import { skillsHandle } from './skill-handle.js';
import { threadHandle } from './thread.js';
import { toolsHandle } from './tools-handle.js';
import { keyHandle, preferencesHandle } from './visitor.js';

/** Makes an agent. It returns at once, or throws `invalid_options`; the worker starts on first use. */
export function createAgent(options: AgentOptions = {}): Agent {
  const { config, reading } = toConfig(options);
  reading.catch(() => {}); // The first call reports it.
  const skillChanges = new EventTarget();
  const onSkills = async () => skillChanges.dispatchEvent(new Event('change'));
  const hub = new Hub();
  const configure = () => reading.then(async () => ({ ...config, onSkills, ...(await tools.starting()) }));
  const connection: Connection = new Connection(config.assets, configure, hub);
  const tools = toolsHandle(connection, config.tools, options);

  return {
    thread: (id = randomId()) => threadHandle(connection, hub, id),
    threads: () => connection.call((api) => api.threads.list()),
    subscribe: (listener) => hub.subscribe(undefined, listener),
    skills: skillsHandle(connection, skillChanges, config.limits),
    files: filesHandle(connection),
    tools: tools.handle,
    preferences: preferencesHandle(connection),
    key: keyHandle(connection),
    onChange(listener) {
      connection.wake();
      return hub.watch(listener);
    },
    export: () => connection.call((api) => api.backup.export()),
    import: (zip) => connection.call((api) => api.backup.import(zip), false),
    clear: () => connection.clear(async () => (await import('./erase.js')).erase(partitionOf(config))),
    warm: () => connection.call((api) => api.threads.warm()),
    close: () => (tools.close(), connection.close()),
  };
}
