import type { Message, Thread } from '../../index.js';
import type { Call } from '../log.js';

/** A file tool's path, made absolute. */
export const pathOf = (path: unknown) =>
  typeof path === 'string' ? path.replace(/^(?!\/)(\.\/)?/, '/workspace/') : '';

/** The files in the workspace that a call wrote whole. */
export function madeBy({ tool, input, result }: Call): string[] {
  const named = tool === 'write_file' && result?.isError === false && pathOf(input.file_path);
  return (named ? [named] : (result?.wrote ?? [])).filter((path) => path.startsWith('/workspace/'));
}

/** The transcript of a call's subagent, which is empty if that never started. */
export async function messagesUnder(callId: string, thread?: Thread): Promise<Message[]> {
  return (await thread?.messages({ callId }).catch(() => [])) ?? [];
}

/** The files that a call's subagent and its own subagents wrote whole, each once. */
export async function madeUnder(callId: string, thread?: Thread): Promise<string[]> {
  const calls = (await messagesUnder(callId, thread)).flatMap(({ parts }) =>
    parts.filter((part) => part.type === 'tool'),
  );
  const made = calls.map(async (call) => (call.tool === 'task' ? madeUnder(call.callId, thread) : madeBy(call)));
  return [...new Set((await Promise.all(made)).flat())];
}
