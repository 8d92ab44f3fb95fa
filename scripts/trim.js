import { readFileSync } from 'node:fs';
import { parseSync } from 'vite';

/**
 * Modules that bundled libraries import but deeptab never runs, with what the few exports that are reached give instead.
 * The model client always passes its own key, turns tracing off, and posts JSON with no query.
 */
const UNUSED = {
  '@anthropic-ai/sdk/internal/tracing.mjs': {
    resolveOpenTelemetryOptions: '() => ({})',
    guardTracing: '() => {}',
  },
  '@anthropic-ai/sdk/core/error-classes.mjs': { ERROR_CODE_CLASSES: 'new Map()' },
  '@anthropic-ai/sdk/lib/internal/tracing.mjs': {},
  '@anthropic-ai/sdk/internal/trace-headers.mjs': {},
  '@anthropic-ai/sdk/internal/utils/query.mjs': {},
  '@anthropic-ai/sdk/internal/to-file.mjs': {},
  '@anthropic-ai/sdk/lib/credentials/types.mjs': {},
  '@anthropic-ai/sdk/lib/credentials/token-cache.mjs': {},
  '@anthropic-ai/sdk/lib/credentials/credential-chain.mjs': {},
  // 5 kB of Unicode tables for the `idn-hostname` format, which then accepts any name.
  '@cfworker/json-schema/dist/esm/idn-hostname.js': { idnHostname: '() => true' },
};

const exportsOf = (code) =>
  parseSync('module.js', code).module.staticExports.flatMap(({ entries }) =>
    entries.map(({ exportName }) => exportName.name),
  );

/** A build plugin that leaves those modules out. Any other export of theirs throws, so a test shows if one comes into use. */
export const trim = {
  name: 'trim',
  enforce: 'pre',
  load(id) {
    const kept = UNUSED[id.split('/node_modules/').at(-1)];
    if (!kept) return undefined;
    const names = exportsOf(readFileSync(id, 'utf8'));
    const exports = names.map((name) => `export const ${name} = ${kept[name] ?? 'unused'};`);
    return [`function unused() { throw new Error('This part of a library is not bundled.'); }`, ...exports].join('\n');
  },
  transform(code, id) {
    // The validator, and the MCP client's copy of it, build a base URI from the location, which throws in a blob worker.
    if (/\/@cfworker\/json-schema\/|\/cfWorkerProvider-/.test(id)) return code.replaceAll('self.location', 'undefined');
    if (!id.includes('/@anthropic-ai/sdk/')) return undefined;
    return {
      code: code.replace("import { trace } from '@opentelemetry/api';", 'let trace;'),
      moduleSideEffects: false,
    };
  },
};
