import { zipSync } from 'fflate';
import { expect, test, vi } from 'vitest';
import { INDEX_SCHEMA } from '../../src/skills/index-file.js';
import { bytes, digest, host, open, skillMd, text } from './support.js';

/** Replaces all that a host has, as `deeptab index` does: each version of an archive has its own name. */
function publish({ files }, version) {
  for (const path of Object.keys(files)) delete files[path];
  const skills = ['a', 'b'].map((name) => {
    const content = { 'SKILL.md': bytes(skillMd(name)), 'ref.md': bytes(`${name} ${version}`) };
    const zip = zipSync(content, { mtime: new Date(2000, 0, 1) });
    const url = `${name}-${version}.zip`;
    files[`/skills/${url}`] = zip;
    return { name, description: 'Does it.', type: 'archive', url, digest: digest(zip), files: Object.keys(content) };
  });
  files['/skills/index.json'] = JSON.stringify({ $schema: INDEX_SCHEMA, skills });
}

async function started(owner, others = []) {
  const site = await host({});
  publish(site, 1);
  const url = `${site.url}/skills/`;
  const skills = await open({ sources: owner === 'site' ? [url, ...others] : others });
  if (owner === 'user') await skills.add({ url });
  await skills.library.revalidate(0);
  return { site, skills, read: async (path) => text(await skills.mount.read(path)) };
}

const USES = {
  read: ({ mount }) => mount.read('/a/ref.md'),
  stat: ({ mount }) => mount.stat('/a/ref.md'),
  amend: ({ mount }) => mount.write([{ path: '/a/new.md', data: bytes('new') }]),
  export: (skills) => skills.export('a'),
  search: async ({ mount }) => {
    for await (const [, data] of mount.readMany([{ path: '/a/ref.md' }])) expect(text(data)).toBe('a 2');
  },
};

for (const owner of ['site', 'user']) {
  test.for(Object.keys(USES))(`a ${owner}'s index that was published anew is followed on %s`, async (use) => {
    const other = await host({ '/index.json': '{"skills":[]}' });
    const { site, skills, read } = await started(owner, [`${other.url}/index.json`]);
    const asked = other.requests.length;
    publish(site, 2);
    await USES[use](skills);
    expect(site.requests).toContain('/skills/a-2.zip');
    expect(await read('/a/ref.md')).toBe('a 2');
    expect(other.requests.length).toBe(asked);
  });

  test(`a ${owner}'s skill that was used still works offline after an update, and others stay unfetched`, async () => {
    const { site, skills, read } = await started(owner);
    await read('/a/ref.md');
    publish(site, 2);
    await skills.library.revalidate(0);
    await vi.waitFor(async () => {
      const cached = (await skills.stored.cache.list('/', true)).filter(({ path }) => path.endsWith('/ref.md'));
      expect(await Promise.all(cached.map(({ path }) => skills.stored.cache.read(path).then(text)))).toEqual(['a 2']);
    }, 10_000);
    site.close();
    expect(await read('/a/ref.md')).toBe('a 2');
    expect(site.requests).not.toContain('/skills/b-2.zip');
  });

  test(`a ${owner}'s skill that is rolled back is fetched again`, async () => {
    const { site, skills, read } = await started(owner);
    for (const version of [1, 2, 1]) {
      publish(site, version);
      await skills.library.revalidate(0);
      expect(await read('/a/ref.md')).toBe(`a ${version}`);
    }
  });
}
