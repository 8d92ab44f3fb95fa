import type { Block, ModelRequest } from 'deeptab';

/** A call that the tour makes. */
export type Call = [tool: string, input: Record<string, unknown>];

/** One reply of the tour. */
export type Step = [text: string, ...calls: Call[]];

/** The visitor's last request, and the calls made for it that have a result. */
export interface Progress {
  ask: string;
  /** By tool. */
  done: Map<string, { input: Call[1]; output: string }>;
  /** The tool of the last of them. */
  last?: string;
  failure?: string;
}

/** Whether the agent, not the visitor, put this text in a user turn. */
const isNews = (text: string) => text.startsWith('<system-notice>');

/** Reads where the tour stands from a request. */
export function progressOf({ messages }: ModelRequest): Progress {
  const blocks = messages.flatMap(({ role, content }) => content.map((block) => ({ role, block })));
  const start = blocks.findLastIndex(
    ({ role, block }) => role === 'user' && block.type === 'text' && !isNews(block.text),
  );
  const first = blocks[start]?.block;
  const calls = new Map<string, Extract<Block, { type: 'tool_use' }>>();
  const progress: Progress = { ask: first?.type === 'text' ? first.text : '', done: new Map() };
  for (const { block } of blocks.slice(start + 1)) {
    if (block.type === 'tool_use') calls.set(block.id, block);
    const call = block.type === 'tool_result' && calls.get(block.tool_use_id);
    if (!call) continue;
    const output = block.content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
    // A checker exits with 1 when it has found something.
    if (block.is_error && !(call.name === 'execute' && output.endsWith('Exit code 1.'))) progress.failure = output;
    progress.done.set(call.name, { input: call.input, output });
    progress.last = call.name;
  }
  return progress;
}

/** The call that sets the plan, with the step at `current` under way. */
export function plan(steps: string[], current: number): Call {
  const status = (at: number) => (at < current ? 'completed' : at === current ? 'in_progress' : 'pending');
  return ['write_todos', { todos: steps.map((content, at) => ({ content, status: status(at) })) }];
}
