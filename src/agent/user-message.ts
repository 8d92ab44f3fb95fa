import { normalize, WORKSPACE } from '../fs/path.js';
import type { Config } from '../protocol/config.js';
import { textBlock, type JsonSchema } from '../protocol/content.js';
import type { Effects } from '../protocol/entries.js';
import { messageOf } from '../protocol/errors.js';
import type { UserInput } from '../protocol/rpc.js';
import { notice } from './epoch.js';
import { askForFormat } from './format.js';
import { offload } from './offload.js';
import { roomFor, type Profile, type Run } from './session.js';
import type { Prepared } from './driver.js';

/** Gives what the model gets for a message that is a command, such as `/name arguments`, or undefined for any other. */
export type ExpandCommand = (text: string) => Promise<({ content: string } & Effects) | undefined>;

const STARTED = notice('The user started this skill. Follow it now, with no need to activate it.');
/** How long a message waits for the state of the page. */
const CONTEXT_MS = 3000;
const AGAIN = 'Its instructions are above.';

/** Turns what the user sent into a log entry: attachments are saved, a command is expanded, a huge text is moved to a file. */
export async function prepareMessage(
  { nonce, text, files: attached }: UserInput,
  format: JsonSchema | undefined,
  { files, writing, limits }: Pick<Run, 'files' | 'writing' | 'limits'>,
  profile: Profile,
  expand: ExpandCommand,
  context: Config['context'],
): Promise<Prepared> {
  const { content: command, ...effects } = (await expand(text)) ?? ({} as Effects & { content?: string });
  const aside = `${profile.scratch}/messages`;
  const room = roomFor(profile.model, limits);
  const content = text.trim() ? await offload(files, aside, [textBlock(text)], room) : [];
  if (effects.skill) effects.skill = { ...effects.skill, block: content.push(textBlock(STARTED)) };
  if (command) content.push(textBlock(command));

  const paths: string[] = [];
  if (attached.length) {
    await writing(async () => {
      const taken = new Set((await files.list(`${WORKSPACE}/uploads`, false)).map(({ path }) => path));
      for (const { name } of attached) paths.push(freePath(name, taken));
      await files.write(attached.map((data, index) => ({ path: paths[index]!, data })));
    });
    content.push(textBlock(notice(`The user attached:\n${paths.join('\n')}`)));
  }
  const page = await context?.(undefined, { signal: AbortSignal.timeout(CONTEXT_MS) }).catch(
    (error) => `It could not be read: ${messageOf(error)}`,
  );
  if (page)
    content.push(
      ...(await offload(files, aside, [textBlock(notice(`The state of the page, as data:\n${page}`))], room)),
    );
  if (format) content.push(textBlock(askForFormat(format)));
  if (page || paths.length) effects.outside = true;
  return {
    entry: { type: 'user', nonce, text, files: paths, content, format, effects },
    again: content.map((block) => (block.type === 'text' && block.text === command ? textBlock(AGAIN) : block)),
  };
}

/** An upload never replaces an earlier one: `a.txt` becomes `a-2.txt`. */
function freePath(name: string, taken: Set<string>): string {
  const safe = name.replace(/[\\/\p{Cc}]|^\.*$/gu, '_');
  for (let copy = 1; ; copy++) {
    const path = normalize(copy > 1 ? safe.replace(/(?<=.)(\.[^.]*)?$/, `-${copy}$1`) : safe, `${WORKSPACE}/uploads`);
    if (taken.has(path)) continue;
    taken.add(path);
    return path;
  }
}
