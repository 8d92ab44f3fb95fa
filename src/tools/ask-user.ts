import { defineTool, spec, STRING } from '../agent/tool.js';

/** The question is an approval, and a `respond` decision is its answer. So the call only runs if it is approved with none. */
export const askUser = defineTool<{ question: string; options?: string[] }>({
  spec: spec(
    'ask_user',
    'Ask the user a question and wait for the answer.',
    { question: STRING, options: { type: 'array', items: STRING } },
    'question',
  ),
  kind: 'read',
  question: true,
  asks: () => 'The agent has a question.',
  run: async () => 'The user gave no answer. Go on with your best judgement.',
});
