import type { Block, Message, MessagesRequest, Tool } from './types.js';

/** A block with its place in the request. */
export interface Placed {
  block: Block;
  /** Where errors say the block is, such as `messages.2.content.0`. */
  path: string;
  /** The role and the block's canonical text: equal keys mean the same to the model. */
  key: string;
}

/** Consecutive messages of one role, which the service reads as one. */
export interface Turn {
  role: Message['role'];
  /** The index of its first message. */
  index: number;
  blocks: Placed[];
}

/** A request as the model reads it: tools, then system, then messages. */
export interface Prompt {
  tools: Placed[];
  system: Placed[];
  turns: Turn[];
  /** The blocks of all turns. */
  blocks: Placed[];
}

/** The blocks of a `content` field, for which a string is shorthand. */
export function blocksOf(content: unknown): Block[] {
  if (Array.isArray(content)) return content as Block[];
  return typeof content === 'string' && content ? [{ type: 'text', text: content }] : [];
}

/** True for redacted thinking too. */
export function isThinking(block: Block): boolean {
  return block.type === 'thinking' || block.type === 'redacted_thinking';
}

/** The blocks inside a tool result or a search result. */
export function innerBlocks(block: Block): Block[] {
  return block.type === 'tool_result' || block.type === 'search_result' ? blocksOf(block.content) : [];
}

/** Visits each block and those inside it. */
export function walk(blocks: Pick<Placed, 'block' | 'path'>[], visit: (block: Block, path: string) => void): void {
  const enter = (block: Block, path: string) => {
    visit(block, path);
    innerBlocks(block).forEach((inner, i) => enter(inner, `${path}.${block.type}.content.${i}`));
  };
  for (const { block, path } of blocks) enter(block, path);
}

/** Leaves out what the model never sees: cache markers, defaults, shorthand and the order of a block's fields. */
function canonical(block: Block): unknown[] {
  const fields: unknown[] = [];
  for (const name of Object.keys(block).sort()) {
    const value = block[name];
    if (name === 'cache_control' || value == null || (name === 'is_error' && !value)) continue;
    if (name === 'caller' && block.caller?.type === 'direct') continue;
    fields.push(name, name === 'content' && block.type === 'tool_result' ? blocksOf(value).map(canonical) : value);
  }
  return fields;
}

/** Equal for blocks that count as the same prompt: the order of fields, cache markers and defaults do not matter. */
export function keyOf(role: string, block: Block): string {
  return role + JSON.stringify(canonical(block));
}

/** Whether the client defines the tool with a schema, as against one of the service's own types. */
export function isCustom(tool: Tool): boolean {
  return (tool.type ?? 'custom') === 'custom';
}

/** The request as the service reads it: messages of one role in a row are one turn, and each block knows its path. */
export function readPrompt(request: MessagesRequest): Prompt {
  const place = (role: string, block: Block, path: string): Placed => ({ block, path, key: keyOf(role, block) });
  const turns: Turn[] = [];
  const blocks: Placed[] = [];
  request.messages.forEach(({ role, content }, index) => {
    let turn = turns.at(-1);
    if (turn?.role !== role) turns.push((turn = { role, index, blocks: [] }));
    for (const [i, block] of blocksOf(content).entries()) {
      const placed = place(role, block, `messages.${index}.content.${i}`);
      turn.blocks.push(placed);
      blocks.push(placed);
    }
  });
  return {
    tools: (request.tools ?? []).map((tool, i) =>
      place('tool', { ...tool, type: tool.type ?? 'custom' }, `tools.${i}`),
    ),
    system: blocksOf(request.system).map((block, i) => place('prompt', block, `system.${i}`)),
    turns,
    blocks,
  };
}
