// Builds dist/: the worker and its chunks first, because the page code carries them as text.
import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { build } from 'vite';
import { justBash } from './just-bash.js';
import { writeManifest } from './manifest.js';
import { shrinkChat } from './shrink-chat.js';
import { trim } from './trim.js';

process.chdir(join(import.meta.dirname, '..'));
rmSync('dist', { recursive: true, force: true });
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

const chunks = readdirSync('src/worker/chunks').map((file) => basename(file, '.ts'));

/** Resolves `asset:<name>` to the text of `dist/assets/<name>.js`, and `asset:sources` to a loader for each. */
const assetText = {
  name: 'asset-text',
  resolveId: (id) => (id.startsWith('asset:') ? `\0asset/${id.slice(6)}` : undefined),
  load(id) {
    if (id === '\0asset/sources')
      return `export default { ${['worker', ...chunks].map((name) => `'${name}': () => import('asset:${name}')`).join()} }`;
    if (id.startsWith('\0asset/'))
      return `export default ${JSON.stringify(readFileSync(`dist/assets/${basename(id)}.js`, 'utf8'))}`;
  },
};

function bundle(outDir, input, { format = 'es', minify = true, node = false, external = [], codeSplitting } = {}) {
  return build({
    configFile: false,
    logLevel: 'warn',
    publicDir: false,
    plugins: [trim, justBash, assetText, shrinkChat],
    define: { DEEPTAB_VERSION: JSON.stringify(version) },
    ssr: { noExternal: true },
    build: {
      outDir,
      minify,
      emptyOutDir: false,
      target: 'es2022',
      license: { fileName: `licenses/${Object.keys(input)[0]}.md` },
      ...(node ? { ssr: true } : { lib: { entry: input, formats: [format], name: 'deeptabBundle' } }),
      rolldownOptions: {
        input,
        external,
        output: { minify, entryFileNames: '[name].js', chunkFileNames: 'chunks/[name]-[hash].js', codeSplitting },
      },
    },
  });
}

await Promise.all([
  bundle('dist/assets', { worker: 'src/worker/index.ts' }, { format: 'iife' }),
  ...chunks.map((name) => bundle('dist/assets', { [name]: `src/worker/chunks/${name}.ts` })),
]);
copyFileSync('src/page/sandbox.html', 'dist/assets/sandbox.html');

// What the chat needs at its start stays in one file, however many lazy parts share pieces of it.
const codeSplitting = { groups: [{ name: 'start', tags: ['$initial'] }] };

await Promise.all([
  bundle('dist', { index: 'src/index.ts', conformance: 'src/conformance.ts' }, { minify: false, external: [/^lit/] }),
  bundle('dist', { chat: 'src/chat/index.ts' }, { minify: false, external: [/^lit/], codeSplitting }),
  bundle('dist/cdn', { deeptab: 'src/cdn.ts' }, { codeSplitting }),
  bundle('dist', { otel: 'src/otel.ts' }, { minify: false, external: ['@opentelemetry/api'] }),
  bundle('dist', { relay: 'src/node/relay/index.ts' }, { minify: false }),
  bundle('dist', { embed: 'src/embed.ts' }, { format: 'iife' }),
  bundle('dist/node', { testing: 'src/testing/index.ts' }, { node: true, minify: false }),
  bundle('dist/node', { cli: 'src/node/cli.ts', vite: 'src/node/vite.ts' }, { node: true, minify: false }),
]);

writeManifest();

const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
execFileSync(process.execPath, [tsc, '-p', 'scripts/tsconfig.types.json'], { stdio: 'inherit' });
