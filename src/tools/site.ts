import type { Tool } from '../agent/tool.js';
import type { SiteTool } from '../protocol/config.js';
import { messageOf } from '../protocol/errors.js';

/** One of the site's own tools. It runs on the page. */
export function siteTool({ spec, readOnly, check, run }: SiteTool): Tool {
  return {
    spec,
    kind: readOnly ? 'read' : 'write',
    check,
    asks: () => (readOnly ? undefined : 'This tool can change things on this site.'),
    run: (input, { callId, signal }) =>
      run({ input, callId }, { signal }).then(
        (content) => ({ content, outside: true }),
        (error) => {
          signal.throwIfAborted();
          return { content: `${spec.name} failed: ${messageOf(error)}`, isError: true, outside: true };
        },
      ),
  };
}
