import type { SkillUse } from '../protocol/entries.js';
import { AgentError } from '../protocol/errors.js';
import type { SkillMeta } from '../protocol/skills.js';
import { escapeMarkup, fingerprint, head } from '../protocol/text.js';
import { fitting, offered, type Only } from './catalog.js';
import type { Contents } from './contents.js';
import { folderOf, GRACE_MS, RETRY_MS, SKILLS, within, type Entry } from './entry.js';
import type { Library } from './library.js';

/** A skill's instructions, ready for the model. */
export interface Activation {
  text: string;
  /** For the log. The version is that of the skill, a slash, and that of the arguments. */
  use: SkillUse;
  meta: SkillMeta;
  /** Neither deeptab nor the site vouches for the text. */
  outside: boolean;
  /** The instructions are in the system prompt already. */
  pinned: boolean;
}

const RESOURCE_CHARS = 6000;

const WITH_SCRIPTS =
  "scripts run with execute, in a sandbox in the user's browser that has only the programs which that tool names.";
const WITHOUT_SCRIPTS =
  'scripts cannot be run. Read a script and do its work with your tools if you can, and say what you could not do.';

const TOOL_NAMES =
  'If it names tools of Claude Code: Read is read_file, Write is write_file, Edit is edit_file, Glob is glob, ' +
  'Grep is grep, LS is ls, Bash is execute, TodoWrite is write_todos, Task or Agent is task, WebFetch is fetch_url, ' +
  'AskUserQuestion is ask_user, Skill is activate_skill. Save results in /workspace.';

/** Fills the placeholders in one pass, so that the arguments stay text. `$1` is left alone: it may be a price. */
function fill(body: string, directory: string, args = ''): string {
  const words = Array.from(
    args.matchAll(/"([^"]*)"|'([^']*)'|\S+/g),
    ([word, double, single]) => double ?? single ?? word,
  );
  return body.replace(
    /\$ARGUMENTS\b(?:\[(\d+)\])?|\$\{ARGUMENTS\}|\$\{CLAUDE_SKILL_DIR\}|\$CLAUDE_SKILL_DIR\b|\{baseDir\}/g,
    (match, index?: string) => (!match.includes('ARGUMENTS') ? directory : index ? (words[Number(index)] ?? '') : args),
  );
}

const pairsOf = (name: string) => new Set(Array.from(`-${name}`, (_, at) => `-${name}-`.slice(at, at + 2)));
const loosely = (name: string) =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^\//, '')
    .replace(/[\s_]+/g, '-');

/** The names that share the most pairs of letters with `wanted`. */
function nearest(wanted: string, entries: Entry[]): string[] {
  const pairs = pairsOf(loosely(head(wanted, 200)));
  const scored = entries.map(({ meta: { name } }) => {
    const own = [...pairsOf(loosely(head(name, 200)))];
    return { name, score: own.filter((pair) => pairs.has(pair)).length / (own.length + pairs.size) };
  });
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, 5)
    .map(({ name }) => name);
}

/** Turns skills into the text that the model is given: by its call, by the user's `/name`, or pinned by the site. */
export function openActivation(library: Library, contents: Contents) {
  const usable = (only?: Only) =>
    [...library.layered().all].filter(([folder, { meta }]) => library.isOn(folder) && (only?.(meta.name) ?? true));

  /** Takes the name as the catalog escapes it too, its folder, or one that differs from a single skill only in case. */
  function find(name: string, only?: Only): [folder: string, entry: Entry] | undefined {
    const skills = usable(only);
    const exact = skills.find(([folder, { meta }]) => folder === folderOf(name) || escapeMarkup(meta.name) === name);
    const loose = skills.filter(([, { meta }]) => loosely(meta.name) === loosely(name.trim()));
    return exact ?? (loose.length === 1 ? loose[0] : undefined);
  }

  async function render(folder: string, entry: Entry, args?: string): Promise<Activation> {
    const { meta, body, resources } = await contents.open(entry);
    const directory = `${SKILLS}/${folder}`;
    const listed = fitting(resources.map(escapeMarkup), RESOURCE_CHARS);
    const more = resources.length - listed.length;
    const notes = [
      `Skill directory: ${directory}. Relative paths above start there.`,
      listed.length &&
        `Its files, to read when needed:\n${listed.join('\n')}${more ? `\n(${more} more: use glob)` : ''}`,
      meta.compatibility && `It states this compatibility: ${escapeMarkup(meta.compatibility)}`,
      meta.metadata.include_tools &&
        `It uses these tools, which search_tools describes if you lack them: ${escapeMarkup(head(meta.metadata.include_tools, 2000))}`,
      `Here: ${library.setup.canExecute() ? WITH_SCRIPTS : WITHOUT_SCRIPTS}`,
      /(?:^|\s)!`/.test(body) &&
        'Commands written as !`command` were not run. Run one yourself if you need its output.',
      entry.origin !== 'built-in' && TOOL_NAMES,
    ];
    const instructions = fill(body, directory, args).replace(/<(?=\/?skill_content\b)/gi, '&lt;');
    const name = escapeMarkup(meta.name).replaceAll('"', '&quot;');
    const text = `<skill_content name="${name}">\n${instructions}\n\n${notes.filter(Boolean).join('\n')}\n</skill_content>`;
    const trusted = !!entry.trusted;
    // The model is told to activate a changed skill again, so the version follows the entry's too.
    const version = `${fingerprint(entry.version + body + resources.join())}/${fingerprint(args ?? '')}`;
    const use = { name: meta.name, version, allowedTools: trusted ? meta.allowedTools : [] };
    const outside = !trusted && entry.origin !== 'built-in';
    return { text, use, meta, outside, pinned: library.pinned.has(folder) };
  }

  const renderCurrent = (folder: string, entry: Entry, args?: string) =>
    contents.current(() => render(folder, library.layered().all.get(folder) ?? entry, args));

  const pins = new Map<string, { root?: string; text?: string; retryAt: number; wait?: Promise<unknown> }>();

  /** Each version is waited for once, and briefly. Until it comes, the one before stays. */
  async function pinnedText(folder: string, entry: Entry): Promise<string | undefined> {
    const pin = pins.get(folder) ?? pins.set(folder, { retryAt: Infinity }).get(folder)!;
    if (pin.root !== entry.root || Date.now() > pin.retryAt) {
      pin.retryAt = Infinity;
      const loading = renderCurrent(folder, entry).then(
        ({ text }) => (pin.text = text),
        () => (pin.retryAt = Date.now() + RETRY_MS),
      );
      if (pin.root !== entry.root) pin.wait = within(GRACE_MS, loading);
      pin.root = entry.root;
    }
    await pin.wait;
    return pin.text;
  }

  return {
    /** For the model. Throws, with the nearest names, if it may not start such a skill. */
    async activate(name: string, only?: Only): Promise<Activation> {
      if (!find(name, only)) await library.settle();
      const found = find(name, only);
      if (!found) {
        const names = nearest(name, offered(library, only)).join(', ');
        const hint = names
          ? `The nearest names are: ${names}. search_skills finds skills by topic.`
          : 'None is available.';
        throw new AgentError('not_found', `There is no skill "${head(name, 200)}". ${hint}`);
      }
      const activation = found[1].meta.modelInvocable ? await renderCurrent(...found) : undefined;
      if (activation?.meta.modelInvocable) return activation;
      throw new AgentError(
        'permission_denied',
        `Only the user can start this skill, by typing /${found[1].meta.name}.`,
      );
    },

    /** The skill that a user's message starts with, as `/name arguments`. Undefined if it is ordinary text. */
    async expand(message: string, only?: Only): Promise<(Activation & { args: string }) | undefined> {
      await library.settle();
      const typed = message.trim().normalize().slice(1);
      const startsWith = (name: string) => typed.startsWith(name) && !typed[name.length]?.trim();
      const names = usable(only).map(([, { meta }]) => meta.name.normalize());
      const name = names.filter(startsWith).sort((a, b) => b.length - a.length)[0] ?? /^\S*/.exec(typed)![0];
      const found = find(name, only);
      if (!found?.[1].meta.userInvocable) return undefined;
      const args = typed.slice(name.length).trim();
      const activation = await renderCurrent(...found, args);
      return activation.meta.userInvocable ? { ...activation, args } : undefined;
    },

    /** The instructions of the pinned skills, by name. */
    async pinnedTexts(only?: Only): Promise<Map<string, string>> {
      const pinned = usable(only).filter(([folder]) => library.pinned.has(folder));
      const texts = await Promise.all(pinned.map((skill) => pinnedText(...skill)));
      return new Map(pinned.flatMap(([, { meta }], at) => (texts[at] ? [[meta.name, texts[at]]] : [])));
    },
  };
}
