import { existsSync, realpathSync, rmSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { dirname, extname, join, posix, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import type { Plugin, ResolvedConfig, ViteDevServer } from 'vite';
import { leavesFolder } from '../skills/entry.js';
import { publish, type Publication } from './publish.js';
import { formatDiagnostic, isError } from './survey.js';
import { isWithin } from './tree.js';

/** Options of the Vite plugin. */
export interface DeeptabPluginOptions {
  /** The folder of skills within Vite's `publicDir`, and so their path on the site. Default: `skills`. */
  dir?: string;
}

const TYPES: Record<string, string> = {
  '.json': 'application/json',
  '.md': 'text/markdown; charset=utf-8',
  '.zip': 'application/zip',
};

/** Saving or copying a skill is a burst of changes, which should give one reload. */
const SETTLE_MS = 50;

/** Publishes `public/skills` with an index, as `deeptab index` does: in the dev server, with reload, and in the build. */
export function deeptab({ dir = 'skills' }: DeeptabPluginOptions = {}): Plugin {
  const path = posix.join('.', dir).replace(/\/$/, '');
  let config: ResolvedConfig;
  let folder: string;

  async function read(): Promise<Publication> {
    const publication = await publish(folder);
    for (const diagnostic of publication.diagnostics) config.logger.warn(`[deeptab] ${formatDiagnostic(diagnostic)}`);
    return publication;
  }

  function serve(server: ViteDevServer): void {
    let current: Promise<Publication> | undefined;
    let timer: NodeJS.Timeout | undefined;
    server.watcher.add(folder).on('all', (_event, changed) => {
      if (!isWithin(folder, changed)) return;
      current = undefined;
      clearTimeout(timer);
      timer = setTimeout(() => server.ws.send({ type: 'full-reload' }), SETTLE_MS);
    });

    const prefix = posix.join(unescape(config.base), path, '/');
    async function answer({ url = '' }: IncomingMessage, response: ServerResponse, next: () => void): Promise<void> {
      const asked = posix.normalize(unescape(url.split(/[?#]/)[0]!).replaceAll('\\', '/'));
      if (!`${asked}/`.toLowerCase().startsWith(prefix.toLowerCase())) return next();
      const name = asked.slice(prefix.length);
      const { files, withheld } = await (current ??= read());
      const data = files.get(name);
      if (data)
        response.writeHead(200, { 'content-type': TYPES[extname(name)], 'cache-control': 'no-cache' }).end(data);
      else if (withheld.some((hidden) => `${name}/`.toLowerCase().startsWith(`${hidden.toLowerCase()}/`)))
        response.writeHead(404).end();
      else next();
    }
    server.middlewares.use((request, response, next) => void answer(request, response, next).catch(next));
  }

  /** Vite copies all of `publicDir`, secrets and the targets of links too. */
  function removeCopies(outDir: string, withheld: string[]): void {
    for (const name of withheld) {
      const copy = join(outDir, path, name);
      const isCopy = existsSync(copy) && !isWithin(realpathSync(folder), realpathSync(dirname(copy)));
      if (isCopy) rmSync(copy, { recursive: true });
    }
  }

  return {
    name: 'deeptab',
    configResolved(resolved) {
      config = resolved;
      if (!config.publicDir || path === '.' || leavesFolder(path))
        throw new Error(
          `deeptab's dir option ("${dir}") must name a folder within Vite's publicDir, which must be on.`,
        );
      folder = join(config.publicDir, path);
    },
    configureServer: serve,
    applyToEnvironment: (environment) => environment.config.consumer === 'client',

    async generateBundle(output, _bundle, isWrite) {
      const { files, diagnostics, withheld } = await read();
      const { copyPublicDir, outDir } = this.environment.config.build;
      if (isWrite && copyPublicDir) removeCopies(resolve(config.root, output.dir ?? outDir), withheld);
      const errors = diagnostics.filter(isError);
      if (errors.length) this.error(`Not every skill loads.\n${errors.map(formatDiagnostic).join('\n')}`);
      for (const [name, source] of files) this.emitFile({ type: 'asset', fileName: posix.join(path, name), source });
    },
  };
}

/** The same plugin, for `import deeptab from 'deeptab/vite'`. */
export default deeptab;
