import { textBlock, type JsonSchema } from '../protocol/content.js';
import type { Ending } from '../protocol/entries.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import { notice } from './epoch.js';
import type { Session } from './session.js';

const MOST_CORRECTIONS = 2;

/** The format is asked for in the turn, so the tools and the cache stay as they are and any provider can follow it. */
export function askForFormat(schema: JsonSchema): string {
  return notice(
    `When you have finished, make your final reply one JSON value and nothing else. Its schema:\n${JSON.stringify(schema)}`,
  );
}

/** Ends the run with the typed answer, or tells the model what is wrong with it. */
export async function readAnswer({ journal, run, depth }: Session, schema: JsonSchema): Promise<Ending | undefined> {
  const { text } = journal.state.reply!;
  let fault: string | undefined;
  try {
    const output = parse(text);
    fault = (await run.validate(schema, output)) ?? (depth ? undefined : await run.checkOutput?.(output));
    if (!fault) return { status: 'done', output };
  } catch (error) {
    fault = `${messageOf(error)}.`;
  }
  if (journal.state.run.corrections >= MOST_CORRECTIONS) {
    throw new AgentError(
      'invalid_output',
      `The model's answer does not fit responseFormat: ${fault} Retry, or simplify the schema.`,
    );
  }
  const content = [
    textBlock(notice(`That reply does not fit the schema: ${fault}\nReply again, with the JSON value alone.`)),
  ];
  await journal.post({ type: 'note', content, correction: true });
  return undefined;
}

/** Models often put a sentence before their JSON, and fence it or start it on a line of its own. */
function parse(text: string): unknown {
  const fenced = /^```\w*\n(.*)\n```/ms.exec(text)?.[1];
  return JSON.parse(fenced ?? /^[[{].*/ms.exec(text.trimStart())?.[0] ?? text);
}
