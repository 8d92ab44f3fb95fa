import type { Tool } from '../agent/tool.js';
import type { Config } from '../protocol/config.js';
import type { Sandbox, SandboxSetup } from '../sandbox/sandbox.js';
import { evalTool } from '../tools/eval.js';
import { executeTool } from '../tools/execute.js';
import type { Storage } from './files.js';
import type { Load } from './load.js';
import { page } from './page-link.js';

/** The tools that run code, and what gets ready for a skill's scripts. The sandbox loads when either needs it. */
export function sandboxOf(config: Config, { volume, watch }: Storage, load: Load) {
  let opened: Sandbox | undefined;
  async function sandbox(): Promise<Sandbox> {
    const { openSandbox } = await load('sandbox');
    return (opened ??= openSandbox({
      config,
      page,
      watch,
      cache: volume('runtimes'),
      load: load as SandboxSetup['load'],
    }));
  }
  const tools: Tool[] = config.sandbox ? [executeTool(sandbox), evalTool(sandbox)] : [];
  const warm = (skill: string) => {
    if (/\.(py|sh|[cm]?[jt]s)$/m.test(skill))
      sandbox().then(
        (opened) => opened.warm(skill),
        () => {},
      );
  };
  return { tools, warm };
}
