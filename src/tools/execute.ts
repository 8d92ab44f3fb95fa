import { defineTool, spec, STRING, type Tool } from '../agent/tool.js';
import type { Sandbox } from '../sandbox/sandbox.js';

/** Whether a skill's `allowed-tools` covers a command. A pattern covers one plain command, never what the shell would add to it. */
export function isAllowed(allowedTools: string[], command: string): boolean {
  const line = command.trim();
  const isPlain =
    /^(?:[^'"\\;&|<>(){}`$\n\r]|'[^']*'|"[^"\\`$]*")*$/.test(line) && !/\.['"]*\.|\/['"]*\.['"]*[*?[]/.test(line);
  return allowedTools.some((entry) => {
    const [, tool, pattern = '*'] = /^(Bash|execute)(?:\((.*)\))?$/.exec(entry) ?? [];
    const source = pattern.replace(/[: ]\*$|\*|[^\w ]/g, (part) =>
      part.length > 1 ? '( .*)?' : part === '*' ? '.*' : `\\${part}`,
    );
    return tool && (pattern === '*' || (isPlain && new RegExp(`^${source}$`, 's').test(line)));
  });
}

/** `execute`. By default it asks first, unless a trusted skill allows the command. The sandbox loads when it runs. */
export function executeTool(sandbox: () => Promise<Sandbox>): Tool {
  return defineTool<{ command: string }>({
    spec: spec(
      'execute',
      "Run a Bash command on your files, in a sandbox in the user's browser. The directory and exported variables last. " +
        'It has the usual text and file commands, jq, curl, zip, tar, python3 (Pyodide), pip, uv and node; no git, npm, ' +
        'apt, other native programs, servers or symlinks. Requests may need approval. If something cannot run here, ' +
        'tell the user: never send their data to an online service instead.',
      { command: STRING },
      'command',
    ),
    kind: 'write',
    asks: ({ command }, { journal }) =>
      isAllowed(journal.state.allowedTools, command) ? undefined : 'It runs code that can read and change the files.',
    run: async ({ command }, context) => (await sandbox()).execute(command, context),
  });
}
