import type { ModelConfig } from '../protocol/config.js';
import { NO_USAGE, type Block, type Delta } from '../protocol/content.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import type { Model } from './model.js';

/** A block that is stored is sent back with every later request, so a wrong one must not get that far. */
function isReplyBlock(block: Block | undefined): boolean {
  if (block?.type === 'tool_use') return typeof block.name === 'string' && block.input?.constructor === Object;
  return typeof (block?.type === 'text' ? block.text : block?.type === 'thinking' && block.thinking) === 'string';
}

/** A model that the site runs on the page. */
export function pageModel(respond: NonNullable<ModelConfig['respond']>, usualTokens: number): Model['generate'] {
  return async (request, signal, onDelta) => {
    let streamed = false;
    const emit = (delta: Delta) => {
      streamed = true;
      onDelta(delta);
    };
    const reply = await respond({ ...request, maxTokens: request.maxTokens ?? usualTokens }, { signal, emit }).catch(
      (error) => {
        signal.throwIfAborted();
        throw new AgentError('bad_response', `The model.respond function failed: ${messageOf(error)}`);
      },
    );
    if (!Array.isArray(reply?.content)) {
      throw new AgentError('bad_response', 'The model.respond function must return { content }, an array of blocks.');
    }
    if (!reply.content.every(isReplyBlock)) {
      throw new AgentError(
        'bad_response',
        'The model.respond function must return blocks of type text (with text), thinking (with thinking) or tool_use (with name and input).',
      );
    }
    const { content, stop = content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn' } = reply;
    if (!streamed) for (const block of content) if (block.type === 'text') onDelta({ type: 'text', delta: block.text });
    return { content, stop, usage: { ...NO_USAGE, ...reply.usage } };
  };
}
