import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** just-bash exports none of its interpreter, which the shell extends. These are the minified names in one version. */
const VERSION = '3.6.0';
const INTERNALS = {
  Interpreter: 'ia',
  ExitError: 'ge',
  ErrexitError: 'Qt',
  NounsetError: 'Yt',
  ReturnError: 'Mt',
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
  decodeText: 'fe',
  variable: 'je',
  parseNumber: 'Wo',
  numberIn: 'jd',
  calculate: 'mO',
  calculateAssignment: 'z4',
  calculateUnary: 'gO',
  humanSize: 'Vc',
  strftime: 'As',
  Lexer: 'Ol',
  parseWord: 'ns',
  parseExpansion: 'xd',
  wordText: 'Be',
  wordFields: 'dr',
  declaredArray: 'j4',
  assignArray: 'kT',
  elementsOf: 'Ee',
  referent: 'cn',
  parseArithmetic: '_e',
  conditionText: 'L4',
  conditionPattern: 'IO',
  isolate: 'th',
  testFile: 'tc',
  testInteger: 'uc',
  printfField: 'ib',
  Parser: 'xe',
  itemSource: 'ad',
  subscript: 'Od',
  evaluate: 'ji',
  ArithmeticError: 'Ve',
  asksForHelp: 'Z',
  mostInRange: 'Go',
  globClass: 'Ed',
  expansionClass: 'BI',
  conditionClass: 'TO',
  casePattern: 'Q4',
  wordPattern: 'M4',
  isQuotedCase: 'D4',
  openRedirections: 'zO',
  ripgrep: 'Am',
};

/** jq-wasm's own functions trim the output, and take no files and no environment. This exports what is beneath them. */
function openJq(code) {
  const hook = 'Module["callMain"] = callMain;';
  if (!code.includes(hook)) throw new Error('Find the hook in scripts/just-bash.js again for this jq-wasm.');
  const opened = code.replace(hook, `${hook} Module.preRun = () => moduleArg.prepare(FS, ENV);`);
  return `${opened}\nexport const internals = { start: import_jq.default, wasmBinary };`;
}

/** A build plugin that adds the export `internals` to just-bash, through which those bindings can be read and replaced. */
export const justBash = {
  name: 'just-bash',
  enforce: 'pre',
  resolveId: (id, importer) =>
    id === 'node:zlib' && importer.includes('/just-bash/')
      ? join(import.meta.dirname, '../src/sandbox/guest/shell/zlib.ts')
      : undefined,
  transform(code, id) {
    if (id.endsWith('/jq-wasm/dist/inline.mjs')) return openJq(code);
    if (!id.endsWith('/just-bash/dist/bundle/browser.js')) return undefined;
    const { version } = JSON.parse(readFileSync(join(id, '../../../package.json'), 'utf8'));
    if (version !== VERSION) throw new Error(`Find the names in scripts/just-bash.js again for just-bash ${version}.`);
    const accessors = Object.entries(INTERNALS).map(
      ([name, binding]) => `get ${name}() { return ${binding}; }, set ${name}(value) { ${binding} = value; }`,
    );
    return `import { Buffer } from 'buffer/index.js';\n${code}\nexport const internals = { ${accessors.join(', ')} };`;
  },
};
