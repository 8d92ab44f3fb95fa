import { abortable } from '../protocol/async.js';
import type { Block, Turn } from '../protocol/content.js';
import type { Carried, Known } from '../protocol/entries.js';
import { fingerprint } from '../protocol/text.js';
import type { Session } from './session.js';
import { carriedOf } from './state.js';
import type { Briefing } from './topic.js';

interface Look extends Briefing {
  name: string;
  prints: Known[string];
}

function readTopics({ profile, signal }: Session, all = true): Promise<Look[]> {
  const looks = profile.topics
    .filter(({ live }) => all || live)
    .map(async (topic): Promise<Look> => {
      const briefing = await topic.read();
      const prints = Object.entries(briefing.facts).map(([key, fact]): [string, string] => [key, fingerprint(fact)]);
      return { ...briefing, name: topic.name, prints };
    });
  return abortable(Promise.all(looks), signal);
}

/** What changed since the model last heard, and what it will know once told. */
export async function gatherNews(session: Session): Promise<{ news?: string; known?: Known }> {
  const items: string[] = [];
  const known: Known = {};
  for (const look of await readTopics(session, session.journal.state.inbox.length > 0)) {
    const before = new Map(session.journal.state.known[look.name]);
    const added: string[] = [];
    const changed: string[] = [];
    for (const [key, print] of look.prints) {
      if (before.get(key) !== print) (before.has(key) ? changed : added).push(key);
      before.delete(key);
    }
    if (added.length + changed.length + before.size === 0) continue;
    known[look.name] = look.prints;
    items.push(look.announce({ added, changed, removed: [...before.keys()] }));
  }
  const news = items.filter(Boolean).join('\n\n');
  return items.length ? { known, news: news ? notice(news) : undefined } : {};
}

/** Marks text as coming from the harness, not from the user. */
export function notice(text: string): string {
  return `<system-notice>\n${text.replace(/<(\/?system-notice)/gi, '&lt;$1')}\n</system-notice>`;
}

/** Whether the current epoch was made for this model and configuration. A tool that is gone does not end it. */
export function epochFits({ journal, profile }: Session): boolean {
  const { epoch } = journal.state;
  if (epoch?.key !== profile.key) return false;
  const declared = new Map(epoch.tools.map((tool) => [tool.name, JSON.stringify(tool)]));
  return profile.declared.every((name) => declared.get(name) === JSON.stringify(profile.tools.get(name)?.spec));
}

/** Starts an epoch with `messages` as its history. No call may be open. */
export async function startEpoch(session: Session, messages: Turn[], carried: Partial<Carried> = {}): Promise<void> {
  const { journal, profile } = session;
  const looks = await readTopics(session);
  journal.add({
    type: 'epoch',
    key: profile.key,
    system: [profile.prompt, ...looks.map((look) => look.introduce())].filter(Boolean).join('\n\n'),
    tools: [...profile.tools.values()].flatMap((tool) => (tool.unlisted ? [] : [tool.spec])),
    // Thinking is bound to the prompt and the history that came before it.
    messages: filterBlocks(messages, ({ type }) => type !== 'thinking' && type !== 'redacted_thinking'),
    carried: {
      ...carriedOf(journal.state),
      ...carried,
      known: Object.fromEntries(looks.map(({ name, prints }) => [name, prints])),
    },
  });
}

function filterBlocks(messages: Turn[], keep: (block: Block) => boolean): Turn[] {
  return messages
    .map(({ role, content }) => ({ role, content: content.filter(keep) }))
    .filter(({ content }) => content.length);
}
