import type { Tool } from '../agent/tool.js';
import type { SiteTool } from '../protocol/config.js';
import { messageOf } from '../protocol/errors.js';

/** One of the site's own tools. It runs on the page. */
export function siteTool({ spec, readOnly, check, describe, preview, ifUnloaded, run }: SiteTool): Tool {
  return {
    spec,
    kind: readOnly ? 'read' : 'write',
    check,
    ifUnloaded,
    asks: (input) => describe?.(input) ?? (readOnly ? undefined : 'This tool can change things on this site.'),
    preview: preview && ((input, signal) => void preview(input, { signal }).catch(() => {})),
    run: (input, { callId, signal }) =>
      run({ input, callId }, { signal }).then(
        (content) =>
          content
            ? { content, outside: true }
            : {
                content: `The tool ${spec.name} is unavailable: it was removed or replaced, so the call did not run.`,
                isError: true,
              },
        (error) => {
          signal.throwIfAborted();
          return { content: `${spec.name} failed: ${messageOf(error)}`, isError: true, outside: true };
        },
      ),
  };
}
