import type { Prompt, Turn } from '../prompt.js';
import { reject } from '../rejection.js';
import type { MessagesRequest } from '../types.js';
import type { Protocol } from './headers.js';

function callIds(turn?: Turn): string[] {
  return turn?.blocks.filter(({ block }) => block.type === 'tool_use').map(({ block }) => block.id ?? '') ?? [];
}

/** Each call needs a result among those that open the next turn. */
function checkAnswered(turn: Turn, next?: Turn): void {
  const missing = new Set(callIds(turn));
  for (const { block } of next?.blocks ?? []) {
    if (block.type !== 'tool_result') break;
    missing.delete(block.tool_use_id ?? '');
  }
  if (missing.size)
    reject(
      `messages.${turn.index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${[...missing].join(', ')}. Each \`tool_use\` block must have a corresponding \`tool_result\` block in the next message.`,
    );
}

/** Each result needs a call in the previous turn, or one that an earlier result left `running`. */
function checkResults(turn: Turn, previous: Turn | undefined, running: Set<string>, canWait: boolean): void {
  const calls = new Set(callIds(previous));
  const answered = new Set<string>();
  for (const { block, path } of turn.blocks) {
    if (block.type !== 'tool_result') continue;
    const id = block.tool_use_id ?? '';
    if (!running.has(id) && answered.has(id))
      reject(`${path}: each tool_use must have a single result. Found multiple \`tool_result\` blocks with id: ${id}`);
    if (!running.has(id) && !calls.has(id))
      reject(
        `${path}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}. Each \`tool_result\` block must have a corresponding \`tool_use\` block in the previous message.`,
      );
    answered.add(id);
    if (block.status !== 'running') running.delete(id);
    else if (canWait) running.add(id);
    else reject(`${path}.tool_result.status: \`running\` requires the \`wait_20261101\` tool`);
  }
}

/** While the service has a call of its own open, the user may send nothing but results. */
function checkServerCalls(turns: Turn[]): void {
  const open = new Map<string | undefined, string>();
  for (const { role, index, blocks } of turns) {
    for (const { block } of blocks) {
      if (block.type === 'server_tool_use')
        open.set(
          block.id,
          `messages.${index}: \`${block.name}\` tool use with id \`${block.id}\` was found without a corresponding \`${block.name}_tool_result\` block`,
        );
      else if (block.type.endsWith('_tool_result')) open.delete(block.tool_use_id);
      else if (role === 'user' && block.type !== 'tool_result') for (const message of open.values()) reject(message);
    }
  }
}

/** An id reused in a later turn is known to have passed under the older API version, and under that one alone. */
function checkUnique(turns: Turn[], acrossTurns: boolean): void {
  const ids = new Set<string | undefined>();
  for (const { blocks } of turns) {
    if (!acrossTurns) ids.clear();
    for (const { block, path } of blocks) {
      if (block.type !== 'tool_use') continue;
      if (ids.has(block.id)) reject(`${path}: \`tool_use\` ids must be unique`);
      ids.add(block.id);
    }
  }
}

/** The rules that tie calls to results. */
export function checkPairing({ tools }: MessagesRequest, { turns }: Prompt, { isCurrent }: Protocol): void {
  checkUnique(turns, isCurrent);
  const canWait = tools?.some(({ type }) => type === 'wait_20261101') ?? false;
  const running = new Set<string>();
  turns.forEach((turn, i) => {
    if (turn.role === 'assistant') checkAnswered(turn, turns[i + 1]);
    else checkResults(turn, turns[i - 1], running, canWait);
  });
  checkServerCalls(turns);
}
