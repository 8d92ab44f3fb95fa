import type { Model } from '../models.js';
import { reject } from '../rejection.js';
import type { MessagesRequest } from '../types.js';
import type { Protocol } from './headers.js';

/** Fields that exist only under a beta, with how the names of those betas start. */
const BETA_FIELDS = {
  compaction: ['compact-'],
  context_management: ['context-management-', 'compact-'],
  fallbacks: ['server-side-fallback-'],
  mcp_servers: ['mcp-client-'],
  resumption: ['resumption-'],
  thread: ['message-threads-'],
};

/** The rules on the fields other than `system`, `tools` and `messages`. Most depend on the model. */
export function checkParameters(request: MessagesRequest, model: Model, { isCurrent, betas }: Protocol): void {
  const needBeta = (path: string, value: unknown, starts: string[]) => {
    if (value != null && !betas.some((beta) => starts.some((start) => beta.startsWith(start))))
      reject(`${path}: Extra inputs are not permitted`);
  };
  for (const [field, starts] of Object.entries(BETA_FIELDS)) needBeta(field, request[field], starts);
  for (const field of ['temperature', 'top_p', 'top_k'])
    if (isCurrent && field in request) reject(`${field}: Extra inputs are not permitted`);

  const { max_tokens, thinking, tool_choice } = request;
  if (max_tokens > model.maxTokens)
    reject(
      `max_tokens: ${max_tokens} > ${model.maxTokens}, which is the maximum allowed number of output tokens for ${request.model}`,
    );
  if (max_tokens === 0 && request.stream) reject('max_tokens: must be greater than 0 when `stream` is true');

  const effort = request.output_config?.effort;
  if (effort && !model.efforts.length) reject('This model does not support the effort parameter.');
  if (effort && !model.efforts.includes(effort))
    reject(
      `This model does not support effort level '${effort}'. Supported levels: ${model.efforts.toSorted().join(', ')}.`,
    );

  if (thinking) {
    const unsupported = `"thinking.type.${thinking.type}" is not supported for this model`;
    if (!model.thinking.includes(thinking.type)) reject(`${unsupported}. Use "thinking.type.${model.thinking[0]}".`);
    if (thinking.type === model.lowEffortOnly && (effort === 'xhigh' || effort === 'max'))
      reject(`${unsupported} at effort '${effort}'. Use effort 'high' or lower.`);
    if (thinking.budget_tokens != null && thinking.budget_tokens >= max_tokens)
      reject('`max_tokens` must be greater than `thinking.budget_tokens`.');
    needBeta(`thinking.${thinking.type}.block_binding`, thinking.block_binding, ['thinking-binding-controls-']);
  }

  if (tool_choice?.type !== 'any' && tool_choice?.type !== 'tool') return;
  if (!model.forcedTools) reject('tool_choice: type "tool" and "any" are not supported for this model.');
  if (tool_choice.name != null && !request.tools?.some(({ name }) => name === tool_choice.name))
    reject(`Tool '${tool_choice.name}' not found in provided tools`);
}
