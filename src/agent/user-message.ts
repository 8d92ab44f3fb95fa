import { normalize, WORKSPACE } from '../fs/path.js';
import { textBlock } from '../protocol/content.js';
import type { Effects } from '../protocol/entries.js';
import { messageOf } from '../protocol/errors.js';
import type { UserInput } from '../protocol/rpc.js';
import { notice } from './epoch.js';
import { askForFormat } from './format.js';
import { offload } from './offload.js';
import { roomFor, type Profile, type Run } from './session.js';
import type { Prepared } from './threads.js';

/** Gives what the model gets for a message that is a command, such as `/name arguments`, or undefined for any other. */
export type ExpandCommand = (text: string) => Promise<({ content: string } & Effects) | undefined>;

const AGAIN = notice('The user started this skill again. Its instructions are above: follow them now.');

/** Turns what the user sent into a log entry: attachments are saved, a command is expanded, a huge text is moved to a file. */
export async function prepareMessage(
  { text, files: attached, format }: UserInput,
  { files, writing, limits }: Pick<Run, 'files' | 'writing' | 'limits'>,
  profile: Profile,
  expand: ExpandCommand,
  context?: () => Promise<string>,
): Promise<Prepared> {
  const { content: command, ...effects } = (await expand(text)) ?? ({} as Effects & { content?: string });
  const room = roomFor(profile.model, limits);
  const content = text.trim() ? await offload(files, 'messages', [textBlock(text)], room) : [];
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
  const page = await context?.().catch((error) => `It could not be read: ${messageOf(error)}`);
  if (page)
    content.push(
      ...(await offload(files, 'messages', [textBlock(notice(`The state of the page, as data:\n${page}`))], room)),
    );
  if (format) content.push(textBlock(askForFormat(format.schema)));
  if (page || paths.length) effects.outside = true;
  return {
    entry: { type: 'user', text, files: paths, content, format: format?.schema, effects },
    again: content.map((block) => (block.type === 'text' && block.text === command ? textBlock(AGAIN) : block)),
    checkOutput: format?.check,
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
