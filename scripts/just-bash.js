import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** just-bash exports none of its interpreter, which the shell extends. These are the minified names in one version. */
const VERSION = '3.6.0';
const INTERNALS = {
  Interpreter: 'ia',
  ExitError: 'ge',
  ErrexitError: 'Qt',
  ControlFlowError: 'mt',
  parse: 'or',
  textOfResult: 'Uc',
  encodeText: 'Pn',
  Scope: 'kl',
  Glob: 'ss',
  read: 'Bp',
  mapfile: '_p',
  setElement: 'be',
  echoEscapes: 'U8',
  printfEscapes: 'da',
  argumentEscapes: 'pb',
  describeCommands: 'X3',
  findInPath: 'Q3',
  compileRegex: 'zx',
  sedReplacement: 'Iu',
  decodeText: 'fe',
  variable: 'je',
  parseNumber: 'Wo',
  numberIn: 'jd',
  calculate: 'mO',
  calculateAssignment: 'z4',
  calculateUnary: 'gO',
  findParse: 'Ag',
  findTest: 'zn',
  jqFormat: 'lf',
  humanSize: 'Vc',
  parseDate: 'bC',
};

/** A build plugin that adds the export `internals` to just-bash, through which those bindings can be read and replaced. */
export const justBash = {
  name: 'just-bash',
  enforce: 'pre',
  resolveId: (id, importer) =>
    id === 'node:zlib' && importer.includes('/just-bash/')
      ? join(import.meta.dirname, '../src/sandbox/guest/shell/zlib.ts')
      : undefined,
  transform(code, id) {
    if (!id.endsWith('/just-bash/dist/bundle/browser.js')) return undefined;
    const { version } = JSON.parse(readFileSync(join(id, '../../../package.json'), 'utf8'));
    if (version !== VERSION) throw new Error(`Find the names in scripts/just-bash.js again for just-bash ${version}.`);
    const accessors = Object.entries(INTERNALS).map(
      ([name, binding]) => `get ${name}() { return ${binding}; }, set ${name}(value) { ${binding} = value; }`,
    );
    return `import { Buffer } from 'buffer/index.js';\n${code}\nexport const internals = { ${accessors.join(', ')} };`;
  },
};
