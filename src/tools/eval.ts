import { defineTool, spec, STRING, type Tool } from '../agent/tool.js';
import type { Sandbox } from '../sandbox/sandbox.js';

/** `eval`. By default it asks first, unless a trusted skill allows it. The sandbox loads when it runs. */
export function evalTool(sandbox: () => Promise<Sandbox>): Tool {
  return defineTool<{ code: string }>({
    spec: spec(
      'eval',
      'Run JavaScript in a sandbox with no modules. Variables last between calls. Gives console output and the last ' +
        'expression. Your other tools are async functions that return text or throw: await tools.task({...}). ' +
        'Use it to loop over many calls in one step.',
      { code: STRING },
      'code',
    ),
    kind: 'write',
    asks: (_, { journal }) =>
      journal.state.allowedTools.includes('eval') ? undefined : 'It runs code that can read and change the files.',
    run: async ({ code }, context) => (await sandbox()).evaluate(code, context),
  });
}
