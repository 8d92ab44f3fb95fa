import { readFileSync } from 'node:fs';
import { parseSync } from 'vite';

/**
 * Modules that bundled libraries import but deeptab never runs, with what the few exports that are reached give instead.
 * The model client always passes its own key, turns tracing, logs and retries off, posts JSON text with no query, and
 * reads the response itself.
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
  '@anthropic-ai/sdk/internal/parse.mjs': {},
  '@anthropic-ai/sdk/lib/credentials/types.mjs': {},
  '@anthropic-ai/sdk/lib/credentials/token-cache.mjs': {},
  '@anthropic-ai/sdk/lib/credentials/credential-chain.mjs': {},
  '@anthropic-ai/sdk/internal/utils/log.mjs': {
    defaultLogLevel: "'off'",
    parseLogLevel: "() => 'off'",
    loggerFor: '() => ({ debug() {}, info() {}, warn() {}, error() {} })',
    debugLogRequestDetails: '() => {}',
  },
  '@anthropic-ai/sdk/internal/detect-platform.mjs': {
    getPlatformHeaders: "() => ({ 'X-Stainless-Lang': 'js' })",
  },
  // 5 kB of Unicode tables for the `idn-hostname` format, which then accepts any name.
  '@cfworker/json-schema/dist/esm/idn-hostname.js': { idnHostname: '() => true' },
};

const gone = (names) => Object.fromEntries(names.split(/\s+/).map((name) => [name, undefined]));

/** Functions and methods in modules that are kept, each with a shorter body. One with none is left out. */
const SHORTENED = {
  '@anthropic-ai/sdk/client.mjs': {
    ...gone(`_applyCredentialBaseURL _credentialResolverOptions _credentialsFetch _makeTokenCache withOptions
      _resolveDefaultCredentials _calculateNonstreamingTimeout calculateNonstreamingTimeout makeTracedRequest
      insideCallSpan getAPIList requestAPIList retryRequest calculateDefaultRetryTimeoutMillis _authFlags apiKeyAuth
      bearerAuth`),
    // Each request sets its own authorization header, or says that it has none.
    authHeaders: '',
    validateHeaders: '',
    prepareRequest: '',
    shouldRetry: 'return false;',
    buildURL: 'return this.baseURL + path;',
    isStreamBody: 'return false;',
    buildBody: 'return { body };',
  },
  '@anthropic-ai/sdk/core/middleware.mjs': { wrapFetchWithMiddleware: 'return fetchFn;' },
  '@anthropic-ai/sdk/core/api-promise.mjs': gone('parseResponseTraced parseResponseRetrying _thenUnwrap withResponse'),
  '@anthropic-ai/sdk/core/error.mjs': {
    generate: 'return new APIError(status, errorResponse, message, headers, undefined, options);',
  },
};

/** The starts of statements there that only log, or that the client's options keep from running. */
const IDLE =
  /^(loggerFor\(|debugLogRequestDetails\(|if \((retriesRemaining( &&|\))|!options\.dangerouslyAllowBrowser|passed\.length|customHeadersEnv))/;

/** Throws if a function is not there, as after an upgrade of the library. */
function shorten(code, bodies) {
  const edits = new Map();
  function visit(node) {
    const name = node.type === 'MethodDefinition' ? node.key.name : node.type === 'FunctionDeclaration' && node.id.name;
    if (node.type.endsWith('Statement') && IDLE.test(code.slice(node.start, node.end))) edits.set(node, [node, ';']);
    else if (!Object.hasOwn(bodies, name)) {
      for (const child of Object.values(node).flat()) if (child?.type) visit(child);
    } else if (bodies[name] === undefined) edits.set(name, [node, '']);
    else edits.set(name, [(node.value ?? node).body, `{ ${bodies[name]} }`]);
  }
  visit(parseSync('module.js', code).program);
  for (const name of Object.keys(bodies))
    if (!edits.has(name)) throw new Error(`scripts/trim.js did not find ${name}.`);
  for (const [{ start, end }, text] of [...edits.values()].reverse())
    code = code.slice(0, start) + text + code.slice(end);
  // The client's class refers to every class of error, which would keep them all.
  return code.replace(/^ *BaseAnthropic\.\w+Error = .*/gm, '');
}

const nameOf = (id) => id.split('/node_modules/').at(-1);

const exportsOf = (code) =>
  parseSync('module.js', code).module.staticExports.flatMap(({ entries }) =>
    entries.map(({ exportName }) => exportName.name),
  );

/** A build plugin that leaves those modules out. Any other export of theirs throws, so a test shows if one comes into use. */
export const trim = {
  name: 'trim',
  enforce: 'pre',
  load(id) {
    const kept = UNUSED[nameOf(id)];
    if (!kept) return undefined;
    const names = exportsOf(readFileSync(id, 'utf8'));
    const exports = names.map((name) => `export const ${name} = ${kept[name] ?? 'unused'};`);
    return [`function unused() { throw new Error('This part of a library is not bundled.'); }`, ...exports].join('\n');
  },
  transform(code, id) {
    // The validator, and the MCP client's copy of it, build a base URI from the location, which throws in a blob worker.
    if (/\/@cfworker\/json-schema\/|\/cfWorkerProvider-/.test(id)) return code.replaceAll('self.location', 'undefined');
    if (!id.includes('/@anthropic-ai/sdk/')) return undefined;
    if (nameOf(id) in SHORTENED) code = shorten(code, SHORTENED[nameOf(id)]);
    return {
      code: code.replace("import { trace } from '@opentelemetry/api';", 'let trace;'),
      moduleSideEffects: false,
    };
  },
};
