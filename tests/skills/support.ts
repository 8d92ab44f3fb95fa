import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { memoryBackend } from '../../src/fs/memory-backend.js';
import { DEFAULT_LIMITS } from '../../src/protocol/limits.js';
import { briefSkills } from '../../src/skills/catalog.js';
import { INDEX_SCHEMA } from '../../src/skills/index-file.js';
import { openLibrary } from '../../src/skills/library.js';

export const skillMd = (name, description = `Does ${name}.`, body = `Steps of ${name}.`, fields = '') =>
  `---\nname: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}\n${fields}---\n\n${body}\n`;

export const digest = (data) => `sha256:${createHash('sha256').update(data).digest('hex')}`;

export const bytes = (text) => new TextEncoder().encode(text);
export const text = (data) => data && new TextDecoder().decode(data);
export const codes = (diagnostics) => diagnostics.map(({ code }) => code);

/** The files of a site with a v0.2 index at /skills/, one SKILL.md for each name. */
export function published(skills: Record<string, string>, entry = {}) {
  const entries = Object.entries(skills).map(([name, content]) => ({
    name,
    type: 'skill-md',
    description: `Does ${name}.`,
    url: `${name}/SKILL.md`,
    digest: digest(content),
    ...entry,
  }));
  return {
    '/skills/index.json': JSON.stringify({ $schema: INDEX_SCHEMA, skills: entries }),
    ...Object.fromEntries(Object.entries(skills).map(([name, content]) => [`/skills/${name}/SKILL.md`, content])),
  };
}

/** A static host on loopback, closed when the test ends. A file may be a function that answers by itself. */
export async function host(files, { cors = true } = {}) {
  const requests = [];
  const cookies = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, 'http://host').pathname);
    requests.push(path);
    if (request.headers.cookie) cookies.push(path);
    if (cors) response.setHeader('access-control-allow-origin', '*');
    const file = files[path] ?? files['*'];
    if (typeof file === 'function') file(response);
    else response.writeHead(file === undefined ? 404 : 200).end(file);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, files, requests, cookies, close };
}

export const volumes = () => ({ user: memoryBackend(), cache: memoryBackend() });

/** A library on memory volumes. Pass the same `volumes` again to stand for a reload. */
export async function open({ sources = [], stored = volumes(), limits = {}, ...rest } = {}) {
  const library = openLibrary({
    origin: 'https://site.example',
    pinned: [],
    builtIn: false,
    canExecute: () => false,
    sources: sources.map((source) => (typeof source === 'string' ? { url: source } : source)),
    limits: { ...DEFAULT_LIMITS, ...limits },
    volumes: { ...stored, scratch: memoryBackend() },
    load: {
      work: () => import('../../src/skills/work.js'),
      archives: () => import('../../src/skills/archives.js'),
      search: () => import('../../src/skills/search.js'),
    },
    ...rest,
  });
  const list = async () => {
    await library.settle();
    return Array.from(library.layered().all, (pair) => library.describe(...pair));
  };
  return {
    ...(await library.work()),
    library,
    stored,
    list,
    names: async () => (await list()).map(({ name }) => name),
    brief: () => briefSkills(library),
    prompt: async () => (await briefSkills(library)).introduce(),
  };
}
