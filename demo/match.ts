import type { Skill } from 'deeptab';
import MiniSearch from 'minisearch';

const FILLER = new Set(
  'a an and are as at be by can do for from help how i in is it me my of on or our please skill that the this to up us use we what when with you'.split(
    ' ',
  ),
);

/** The enabled skill whose name and description best fit `request`, if any word fits. */
export function bestSkill(skills: Skill[], request: string): Skill | undefined {
  const index = new MiniSearch<Skill>({
    idField: 'name',
    fields: ['name', 'description'],
    // Five letters are a rough stem: "debug" finds "debugging".
    processTerm: (term) => (FILLER.has(term.toLowerCase()) ? null : term.toLowerCase().replace(/s$/, '').slice(0, 5)),
  });
  index.addAll(skills);
  const named = skills.filter(({ name }) => name.includes('-') && request.toLowerCase().includes(name));
  const [best] = index.search(request, { boost: { name: 2 } });
  return named.sort((a, b) => b.name.length - a.name.length)[0] ?? skills.find(({ name }) => name === best?.id);
}

/** The text file of `skill` that is most worth reading: the one that its instructions name most often. */
export function bestReference({ resources }: Skill, instructions: string): string | undefined {
  const rank = (path: string) => instructions.split(path).length + Number(/^references?\//i.test(path));
  return resources
    .filter((path) => /\.(md|txt)$/i.test(path) && !/^licen[cs]e/i.test(path))
    .sort((a, b) => rank(b) - rank(a))[0];
}

/** The first command in `instructions` that runs one of the skill's scripts by its full path, with nothing to fill in. */
export function exampleCommand({ name }: Skill, instructions: string): string | undefined {
  return instructions
    .split('\n')
    .map((line) => line.trim())
    .find(
      (line) => /^(python3?|node|bash) /.test(line) && line.includes(` /skills/${name}/`) && !/[<>[{$]|\\$/.test(line),
    );
}
