#!/usr/bin/env node
// Reports Markdown links whose file or heading does not exist.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const MARKDOWN = /\.(md|markdown|mdx)$/i;
const INLINE = /\]\(\s*(?:<([^>]*)>|((?:[^\s()]|\([^\s()]*\))+))/g;
const DEFINITION = /^ {0,3}\[(?!\^)[^\]]+\]:\s*(?:<([^>]*)>|(\S+))/g;
const HTML = /<(?:a|img)\b[^>]*?\b(?:href|src)=(?:"([^"]*)"|'([^']*)')/gi;

function* walk(path) {
  if (!statSync(path).isDirectory()) return yield path;
  for (const name of readdirSync(path).sort()) if (!/^(\.git|node_modules)$/.test(name)) yield* walk(join(path, name));
}

/** A file's lines, with front matter, comments and fenced code left blank. */
function proseLines(file) {
  const text = new TextDecoder().decode(readFileSync(file)).replaceAll('\r\n', '\n');
  const skipped = /(?<![^])---\n[^]*?\n---$|<!--[^]*?-->|^[ \t>]*(`{3,}(?!.*`)|~{3,})[^]*?(?:\n[ \t>]*\1|(?![^]))/gm;
  return text.replace(skipped, (part) => part.replace(/[^\n]/g, '')).split('\n');
}

const anchorCache = new Map();

function anchorsOf(file) {
  if (anchorCache.has(file)) return anchorCache.get(file);
  const anchors = new Set();
  proseLines(file).forEach((line, index, lines) => {
    for (const [, id] of line.matchAll(/<[^>]*\b(?:id|name)=["']([^"']+)/g)) anchors.add(id.toLowerCase());
    const underlined = /^(=+|-+)\s*$/.test(lines[index + 1] ?? '') && line.trim();
    const heading = /^ {0,3}#{1,6}\s+(.*?)(\s+#+)?\s*$/.exec(line)?.[1] ?? underlined;
    if (!heading) return;
    const words = heading.toLowerCase().replace(/(`[^`]*`)|\]\([^)]*\)|<[^>]*>/g, '$1');
    const slug = words.replace(/[^\p{L}\p{M}\p{N} _-]/gu, '').replaceAll(' ', '-');
    let unique = slug;
    for (let copy = 1; anchors.has(unique); copy++) unique = `${slug}-${copy}`;
    anchors.add(unique);
  });
  return anchorCache.set(file, anchors).get(file);
}

function distance(a, b) {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + (a[i] === b[j] ? 0 : 1)));
    row = next;
  }
  return row.at(-1);
}

/** The candidate whose name is nearest to `wanted`, if it is near enough. */
function nearest(wanted, candidates, nameOf = (name) => name) {
  let best = { score: Math.floor(wanted.length / 4) + 1 };
  for (const candidate of candidates) {
    const score = distance(wanted.toLowerCase(), nameOf(candidate).toLowerCase());
    if (score < best.score) best = { candidate, score };
  }
  return best.candidate;
}

const unescaped = (text) =>
  text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());

function problemWith(link, file, files, root) {
  const [, path, anchor] = /^([^?#]*)[^#]*#?(.*)$/.exec(link).map(unescaped);
  const target = path.startsWith('/') ? join(resolve(root), path) : path ? resolve(dirname(file), path) : file;
  if (!existsSync(target)) {
    const meant = nearest(basename(target), files, (name) => basename(name));
    return { problem: 'no such file', suggestion: meant && relative(dirname(file), meant) };
  }
  if (!anchor || anchor === 'top' || !MARKDOWN.test(target) || anchorsOf(target).has(anchor.toLowerCase()))
    return undefined;
  const meant = nearest(anchor, anchorsOf(target));
  return { problem: 'no such heading', suggestion: meant && `${path}#${meant}` };
}

const options = { json: { type: 'boolean' }, root: { type: 'string' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const missing = positionals.find((path) => !existsSync(path));
if (missing) {
  console.error(`${missing}: no such file or folder`);
  process.exit(2);
}

const files = [...new Set((positionals.length ? positionals : ['.']).flatMap((path) => [...walk(resolve(path))]))];
const documents = files.filter((file) => MARKDOWN.test(file));
const broken = [];
let checked = 0;
for (const file of documents) {
  proseLines(file).forEach((text, index) => {
    const prose = text.replace(/(`+).*?\1/g, '');
    for (const match of [INLINE, DEFINITION, HTML].flatMap((pattern) => [...prose.matchAll(pattern)])) {
      const link = match[1] ?? match[2];
      if (/^([a-z][\w+.-]*:|\/\/)/i.test(link) || (link.startsWith('/') && !values.root)) continue;
      checked++;
      const found = problemWith(link, file, files, values.root);
      if (found) broken.push({ file, line: index + 1, link, ...found });
    }
  });
}

if (values.json) console.log(JSON.stringify({ documents: documents.length, checked, broken }, null, 2));
else {
  for (const { file, line, link, problem, suggestion } of broken)
    console.log(`${file}:${line}: ${link}: ${problem}${suggestion ? ` (did you mean ${suggestion}?)` : ''}`);
  console.log(`Markdown files: ${documents.length}. Local links: ${checked}. Broken: ${broken.length}.`);
}
process.exitCode = broken.length ? 1 : 0;
