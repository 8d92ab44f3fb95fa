// How much of the skills the model has been given in one conversation, level by level.
import type { Agent, Message, Skill } from 'deeptab';
import { html } from 'lit';

const BYTES_A_TOKEN = 4;
const NOT_TEXT = /\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|tar|skill|whl|wasm|[ot]tf|woff2?|mp[34]|wav|docx|xlsx|pptx)$/i;

/** Bytes, by what they are. */
type Sizes = Map<string, number>;

const bytesOf = (text: string) => new TextEncoder().encode(text).length;
const tokensOf = (sizes: Sizes) => Math.round([...sizes.values()].reduce((sum, size) => sum + size, 0) / BYTES_A_TOKEN);
const measured = new Map<string, Promise<Sizes>>();

async function textFilesIn(agent: Agent, folder: string): Promise<[string, number][]> {
  const found = (await agent.files.list(folder)).map(async ({ path, type, size }): Promise<[string, number][]> => {
    if (type === 'directory') return textFilesIn(agent, path);
    // A site's file has no size until it is fetched. Only this panel needs that done early.
    return NOT_TEXT.test(path) ? [] : [[path, size || (await agent.files.read(path)).length]];
  });
  return (await Promise.all(found)).flat();
}

/** Has the skills measured again, once they may have changed. */
export const forgetSizes = () => measured.clear();

async function sizesOf(agent: Agent, skills: Skill[]): Promise<Sizes> {
  const each = skills.map(({ directory }) => {
    if (!measured.has(directory)) {
      const sizes = textFilesIn(agent, directory).then((files) => new Map(files));
      measured.set(directory, sizes);
      sizes.catch(() => measured.delete(directory));
    }
    return measured.get(directory)!;
  });
  return new Map((await Promise.all(each)).flatMap((sizes) => [...sizes]));
}

function levelsOf(skills: Skill[], sizes: Sizes, messages: Message[]): [Sizes, Sizes, Sizes] {
  const listed = skills.filter(({ modelInvocable }) => modelInvocable);
  const catalog = new Map(listed.map(({ name, description }) => [name, bytesOf(`- ${name}: ${description}`)]));
  const instructions: Sizes = new Map();
  const resources: Sizes = new Map();
  function activate(name: unknown) {
    const skill = skills.find((one) => one.name === name);
    if (skill) instructions.set(skill.name, sizes.get(`${skill.directory}/SKILL.md`) ?? 0);
  }
  for (const { role, text, parts } of messages) {
    if (role === 'user') activate(/^\/(\S+)/.exec(text)?.[1]);
    for (const part of parts) {
      if (part.type !== 'tool' || !part.result || part.result.isError) continue;
      if (part.tool === 'activate_skill') activate(part.input.name);
      const path = String(part.input.file_path);
      if (part.tool !== 'read_file' || !sizes.has(path)) continue;
      // A long file is read a page at a time.
      const label = path.replace('/skills/', '');
      resources.set(label, Math.min(sizes.get(path)!, (resources.get(label) ?? 0) + bytesOf(part.result.output)));
    }
  }
  return [catalog, instructions, resources];
}

/** The three levels for these messages, and what they save against a prompt that holds every text file of every skill. */
export async function disclosurePanel(agent: Agent, all: Skill[], messages: Message[]) {
  const skills = all.filter(({ enabled }) => enabled);
  const sizes = await sizesOf(agent, skills);
  const levels = levelsOf(skills, sizes, messages);
  const used = levels.reduce((sum, level) => sum + tokensOf(level), 0);
  const whole = Math.max(used, tokensOf(sizes));
  const share = (tokens: number) => whole && (100 * tokens) / whole;
  const number = (count: number) => count.toLocaleString('en');
  const named = (level: Sizes) => [...level.keys()].map((name) => html`<code>${name}</code> `);
  const [catalog, instructions, resources] = levels;
  const rows = [
    ['Names and descriptions', `Always, for ${catalog.size} ${catalog.size === 1 ? 'skill' : 'skills'}`],
    ['Instructions', instructions.size ? named(instructions) : 'When a skill fits the task'],
    ['Other files', resources.size ? named(resources) : 'When read. A script runs unread'],
  ];

  return html`<h2>What the model has read</h2>
    <p class="saved"><strong>${number(whole - used)}</strong> tokens saved, ${Math.round(share(whole - used))}%</p>
    <div class="meter" aria-hidden="true">
      ${levels.map((level) => html`<i style="width: ${share(tokensOf(level))}%"></i>`)}
    </div>
    <ol class="levels">
      ${rows.map(
        ([title, detail], at) =>
          html`<li class=${levels[at]!.size ? 'loaded' : ''}>
            <b>${title}</b> <span class="tokens">${number(tokensOf(levels[at]!))}</span> <small>${detail}</small>
          </li>`,
      )}
    </ol>
    <p class="note">
      Against ${number(whole)} tokens for all the skills’ text in the prompt. Estimated at four bytes a token.
    </p>`;
}
