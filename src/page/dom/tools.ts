import type { SiteTool } from '../../protocol/config.js';
import type { Content, ToolInput } from '../../protocol/content.js';
import { click, scroll, select, type, type Action } from './actions.js';
import { tidy } from './describe.js';
import { highlight, reveal } from './highlight.js';
import { outline } from './outline.js';
import { showUrl } from './privacy.js';
import { settle } from './settle.js';

type Parameters = Record<string, { type: 'string' | 'boolean' | 'integer'; enum?: string[] }>;

const STRING = { type: 'string' } as const;
const UNLOADED =
  'The page was loaded anew during this action, as happens when it navigates. Do not repeat the action. Use page_read to see the outcome: earlier references are stale.';

const say = (text: string): Content => [{ type: 'text', text }];

/** A spec, and a check of an input against it that `more` can add to by throwing. */
function declare(
  name: string,
  description: string,
  properties: Parameters,
  required: string[],
  more?: (input: ToolInput) => unknown,
) {
  const check = async (given: unknown) => {
    const input = given as ToolInput;
    for (const [key, { type, enum: values }] of Object.entries(properties)) {
      const value = input[key];
      if (value == null && !required.includes(key)) continue;
      if ((Number.isInteger(value) ? 'integer' : typeof value) !== type || values?.includes(value as string) === false)
        return `${key} must be ${values ? `one of ${values.join(', ')}` : `of type ${type}`}.`;
    }
    try {
      return void more?.(input);
    } catch (error) {
      return (error as Error).message;
    }
  };
  return { spec: { name, description, input_schema: { type: 'object', properties, required } }, check };
}

/** The action is planned anew at each step, so what runs is what the user was shown, or nothing. */
function acting<Input>(
  name: string,
  description: string,
  properties: Parameters,
  required: string[],
  planner: (input: Input) => Action,
): SiteTool {
  const plan = (input: ToolInput) => planner(input as Input);
  return {
    ...declare(name, description, properties, required, plan),
    readOnly: false,
    ifUnloaded: UNLOADED,
    describe: async (input) => plan(input).words,
    async preview(input, call) {
      const { element } = plan(input);
      if (element) await highlight(element, call!.signal!);
    },
    async run({ input }) {
      const action = plan(input);
      const from = location.href;
      let report = undefined as ReturnType<Action['perform']>;
      const leaving = await settle(() => {
        if (action.element) reveal(action.element);
        report = action.perform();
      });
      const notes = [
        `Done: ${action.words}`,
        report?.(),
        leaving && 'Another page began to load and has not come yet. It may be a download.',
        location.href !== from && `The page is now ${tidy(showUrl(location.href), 500)}`,
      ];
      return say(notes.filter(Boolean).join('\n'));
    },
  };
}

/** The tools that read this page and, unless `readOnly`, act on it. */
export function pageTools(readOnly: boolean): SiteTool[] {
  const read: SiteTool = {
    ...declare(
      'page_read',
      'Read the web page that the user is on, as an outline of all of it. A control has a reference in [brackets], ' +
        'good until the control changes. query keeps only the lines around those with its words. Read again to see what an action did.',
      { query: STRING, offset: { type: 'integer' } },
      [],
    ),
    readOnly: true,
    run: async ({ input: { query, offset } }, call) =>
      say(await outline((query ?? '') as string, (offset ?? 0) as number, call?.signal)),
  };
  if (readOnly) return [read];
  return [
    read,
    acting(
      'page_click',
      'Click a control or follow a link, by its reference from page_read.',
      { ref: STRING },
      ['ref'],
      click,
    ),
    acting(
      'page_type',
      "Replace a field's text. submit then presses Enter.",
      { ref: STRING, text: STRING, submit: { type: 'boolean' } },
      ['ref', 'text'],
      type,
    ),
    acting(
      'page_select',
      'Choose an option of a select by its label. Where several can be chosen, it toggles one.',
      { ref: STRING, option: STRING },
      ['ref', 'option'],
      select,
    ),
    acting(
      'page_scroll',
      'Scroll to show the user a control (ref), or to load more (to). With both, it scrolls the area that the control is in.',
      { ref: STRING, to: { type: 'string', enum: ['up', 'down', 'top', 'bottom'] } },
      [],
      scroll,
    ),
  ];
}
