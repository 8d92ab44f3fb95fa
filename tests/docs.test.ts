import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { folder } from './support/chat.js';
import { ROOT } from './support/site.js';

const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
);

function tokensOf(page, type) {
  const found = [];
  void marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), 'utf8')), (token) => void found.push(token));
  return found.filter((token) => type.test(token.type));
}

/** The anchor that GitHub gives a heading. */
const anchorOf = ({ text }) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

const linksOf = (page) =>
  tokensOf(page, /^(link|image)$/)
    .map(({ href }) => href)
    .filter((href) => !/^\w+:/.test(href));

function leadsSomewhere(page, href) {
  const [path, anchor] = href.split('#');
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(join(ROOT, target))) return false;
  return !anchor || tokensOf(target, /^heading$/).some((heading) => anchorOf(heading) === anchor);
}

test('every link within the manual leads to a file and a heading', () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(page).flatMap((href) => (leadsSomewhere(page, href) ? [] : `${page}: ${href}`)),
  );
  expect(broken).toEqual([]);
});

test('the README links to every page', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(PAGES.slice(1)));
});

/** A sample as a module. One that shows options alone goes into a call, and one that names its file gets that name. */
function toModule(page, { text, lang }, index) {
  const named = /^\/\/ (app\/\S+)/.exec(text)?.[1];
  const code = /^\w+: /.test(text) ? `createAgent({ ${text.replace(/;$/, '')}\n});` : text;
  return [named ?? `${page}-${index + 1}.${lang}`, `${code}\nexport {};`];
}

test.for([
  { what: 'TypeScript samples', language: /^tsx?$/ },
  {
    what: 'JavaScript samples',
    language: /^js$/,
    options: { checkJs: true, noImplicitAny: false, strictNullChecks: false },
  },
])('the $what fit the built types', ({ language, options }) => {
  const samples = PAGES.flatMap((page) =>
    tokensOf(page, /^code$/).flatMap((code, index) => (language.test(code.lang) ? [toModule(page, code, index)] : [])),
  );
  expect(samples.length).toBeGreaterThan(10);
  const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const paths = Object.entries(exports).flatMap(([path, { types }]) =>
    types ? [[`deeptab${path.slice(1)}`, [join(ROOT, types)]]] : [],
  );
  const compilerOptions = {
    target: 'es2022',
    module: 'preserve',
    jsx: 'react-jsx',
    types: ['node'],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
    paths: Object.fromEntries(paths),
    ...options,
  };
  const project = folder({ ...Object.fromEntries(samples), 'tsconfig.json': JSON.stringify({ compilerOptions }) });
  cpSync(join(ROOT, 'tests/fixtures/docs'), project, { recursive: true });
  if (language.test('tsx')) cpSync(join(ROOT, 'examples/react'), join(project, 'example'), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(project, 'node_modules'), 'junction');

  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const { stdout, status } = spawnSync(process.execPath, [tsc], { cwd: project, encoding: 'utf8' });
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});
