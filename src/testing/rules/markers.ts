import { markersOf } from '../cache.js';
import { innerBlocks, type Prompt } from '../prompt.js';
import { reject } from '../rejection.js';
import type { MessagesRequest } from '../types.js';

const MAX_MARKERS = 4;

/** The rules on `cache_control`. */
export function checkMarkers(request: MessagesRequest, prompt: Prompt): void {
  for (const { block, path } of [...prompt.system, ...prompt.blocks]) {
    if (block.cache_control && block.text === '')
      reject(`${path}.text: cache_control cannot be set for empty text blocks`);
    if (block.type === 'tool_result' && innerBlocks(block).some((inner) => inner.cache_control))
      reject(
        `${path}: cache_control may not be specified within \`tool_result.content\`. Instead, place it directly on \`tool_result\``,
      );
  }
  const markers = markersOf(request, prompt);
  if (markers.length > MAX_MARKERS)
    reject(`A maximum of ${MAX_MARKERS} blocks with cache_control may be provided. Found ${markers.length}.`);
  const late = markers.find(({ ttl }, i) => ttl === '1h' && markers[i - 1]?.ttl === '5m');
  if (late)
    reject(
      `${late.path}.ttl: a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block. Note that blocks are processed in the following order: \`tools\`, \`system\`, \`messages\`.`,
    );
}
