import { escapeMarkup, head } from '../protocol/text.js';
import { GRACE_MS, type Entry } from './entry.js';
import type { Library } from './library.js';

/** Narrows the skills, by name, to those that one agent may use. */
export type Only = (name: string) => boolean;

/** The skills that the model may start. Pinned ones are in context already. */
export function offered(library: Library, only?: Only): Entry[] {
  return [...library.layered().all]
    .filter(
      ([folder, { meta }]) =>
        meta.modelInvocable && library.isOn(folder) && !library.pinned.has(folder) && (only?.(meta.name) ?? true),
    )
    .map(([, entry]) => entry);
}

/** One line, in which a skill's own words cannot close a tag or pose as another skill. */
export function catalogLine({ meta }: Entry): string {
  return escapeMarkup(`- ${head(meta.name, 200)}: ${head(meta.description, 4000).replace(/\s+/g, ' ')}`);
}

/** Takes texts from the front for as long as they fit in `room` characters of a request. */
export function fitting(texts: string[], room: number): string[] {
  const end = texts.findIndex((text) => (room -= JSON.stringify(text).length) < 0);
  return end < 0 ? texts : texts.slice(0, end);
}

/** Lists skills within `budget`. Past it, those of small sources keep their descriptions, and the next their names. */
export function catalog(entries: Entry[], budget: number): string {
  let lines = entries.map(catalogLine);
  if (fitting(lines, budget) !== lines) {
    const sizes = new Map<string, number>();
    const group = ({ origin, source }: Entry) => (origin === 'site' ? source : origin);
    for (const entry of entries) sizes.set(group(entry), (sizes.get(group(entry)) ?? 0) + 1);
    const rank = (entry: Entry) => (entry.origin === 'agent' ? 0 : sizes.get(group(entry))!);
    const ranked = entries.toSorted((a, b) => rank(a) - rank(b));
    lines = fitting(ranked.map(catalogLine), budget * 0.7);
    const rest = ranked.slice(lines.length).map(({ meta }) => escapeMarkup(meta.name));
    lines.push(`${rest.length} more are found with search_skills, such as: ${fitting(rest, budget * 0.3).join(', ')}`);
  }
  return `<skills>\n${lines.join('\n')}\n</skills>`;
}

const GUIDE = `# Skills
A skill holds instructions for one kind of task, with files in /skills/<name>. When a task matches a skill's \
description, call activate_skill before you start, then follow it. Read its other files only as you need them.`;

/** The skills as the model should know of them now: a `Briefing` for the loop. */
export async function briefSkills(library: Library, only?: Only) {
  await library.settle(GRACE_MS);
  const budget = library.setup.limits.catalogChars;
  // A key starts with a sign, which tells pinned from listed and keeps a name like `__proto__` an ordinary key.
  const listed = new Map(offered(library, only).map((entry) => [`/${entry.meta.name}`, entry]));
  const pinned = library.pinned.size ? await (await library.work()).pinnedTexts(only) : new Map<string, string>();
  const pinnedTexts = (keys: string[]) => keys.flatMap((key) => (key[0] === '!' && pinned.get(key.slice(1))) || []);
  const facts = Object.fromEntries([
    ...Array.from(listed, ([key, { version, meta }]) => [key, version + meta.description] as const),
    ...Array.from(pinned, ([name, text]) => [`!${name}`, text] as const),
  ]);
  const section = (title: string, parts: string[]) => (parts.length ? [`${title}\n${parts.join('\n')}`] : []);
  const list = (keys: string[]) => {
    const entries = keys.flatMap((key) => listed.get(key) ?? []);
    return entries.length ? [catalog(entries, budget)] : [];
  };
  const always = (keys: string[]) => section('These skills are active already. Always follow them.', pinnedTexts(keys));

  return {
    facts,
    introduce: () => [...section(GUIDE, list([...listed.keys()])), ...always(Object.keys(facts))].join('\n\n'),
    announce: ({ added, changed, removed }: Record<'added' | 'changed' | 'removed', string[]>) =>
      [
        ...section('New skills, for activate_skill:', list(added)),
        ...section('These skills changed. Activate one again before you use it:', list(changed)),
        ...always([...added, ...changed]),
        ...section(
          `Skills that are no longer available (${removed.length}):`,
          fitting(
            removed.map((key) => `- ${escapeMarkup(key.slice(1))}`),
            budget / 10,
          ),
        ),
      ].join('\n\n'),
  };
}
