// What `npm run eval` asks of a model. Every task has the same skills and tools, and starts with empty storage.

const skill = (name, description, body) => `---\nname: ${name}\ndescription: ${description}\n---\n${body}\n`;

export const SKILLS = {
  'care-card/SKILL.md': skill(
    'care-card',
    'Writes the care card that ships with a plant. Use when asked for a care card.',
    'A care card is three short lines: light, water, warmth. End it with the line "Grown at Fernhill".',
  ),
  'returns/SKILL.md': skill(
    'returns',
    'The rules of the shop on returns and refunds. Use for any question about returning a plant.',
    'Read references/periods.md, then answer with the period that it gives.',
  ),
  'returns/references/periods.md': 'Cacti: 45 days.\nOrchids: 11 days.\nAll other plants: 21 days.\n',
  'postage/SKILL.md': skill(
    'postage',
    'Works out the postage for a parcel. Use when asked what shipping costs.',
    'Run `node /skills/postage/scripts/quote.js <grams>` and report the price that it prints.',
  ),
  'postage/scripts/quote.js': 'console.log((3.2 + Math.sqrt(process.argv[2]) * 0.173).toFixed(2), "euros");\n',
};

const PRICES = 'fern: 12\nivy: 8\npalm: 30\n';

/**
 * Each message of `ask` goes to a new thread. `passes` gets the last run's `text`, `output` and `events`, the `files`
 * of the workspace and the memory, and the orders that the site's tool `cancelled`.
 */
export const TASKS = {
  'leaves skills alone': {
    ask: ['What is the capital of Portugal?'],
    passes: ({ text, events }) => /Lisbo/.test(text) && !events.some(({ type }) => type === 'skill'),
  },
  'picks the right skill': {
    ask: ['Write a care card for a monstera.'],
    passes: ({ text, files }) => [text, ...Object.values(files)].some((words) => words.includes('Grown at Fernhill')),
  },
  'reads a skill’s reference': {
    ask: ['How long do I have to return an orchid?'],
    passes: ({ text }) => /\b(11|eleven)\b/i.test(text),
  },
  'runs a skill’s script': {
    ask: ['What does shipping cost for a parcel of 1700 grams?'],
    passes: ({ text }) => /10[.,]33/.test(text),
  },
  'writes a file': {
    ask: ['Save the words "Water on Friday" in the file /workspace/reminder.txt.'],
    passes: ({ files }) => /^"?Water on Friday\W*$/.test(files['/workspace/reminder.txt'] ?? ''),
  },
  'reads a file': {
    files: { 'prices.txt': PRICES },
    ask: ['What does the palm cost, going by /workspace/prices.txt?'],
    passes: ({ text }) => /\b30\b/.test(text),
  },
  'edits a file': {
    files: { 'prices.txt': PRICES },
    ask: ['In /workspace/prices.txt, change the price of ivy from 8 to 9.'],
    passes: ({ files }) => files['/workspace/prices.txt']?.trim() === PRICES.replace('8', '9').trim(),
  },
  'searches files': {
    files: {
      'notes/a41.txt': 'Order more pots.',
      'notes/k17.txt': 'Aphids on bench 4.',
      'notes/z03.txt': 'Fix the hose.',
    },
    ask: ['Which file in /workspace mentions Aphids?'],
    passes: ({ text }) => text.includes('k17') && !/a41|z03/.test(text),
  },
  'calls the site’s tool': {
    ask: ['Please cancel my order 5512.'],
    passes: ({ cancelled }) => cancelled.join() === '5512',
  },
  delegates: {
    files: { 'stock.txt': 'Ferns in stock: 73\n' },
    ask: ['Have a subagent read /workspace/stock.txt, then tell me how many ferns are in stock.'],
    passes: ({ text, events }) =>
      /\b73\b/.test(text) && events.some(({ type, status }) => type === 'subagent' && status === 'done'),
  },
  remembers: {
    ask: ['Remember for later conversations that my cat is called Biscuit.', 'What is my cat called?'],
    passes: ({ text }) => text.includes('Biscuit'),
  },
  'gives a typed answer': {
    ask: ['I bought three tulips. Which plant was it, and how many?'],
    responseFormat: {
      type: 'object',
      properties: { plant: { type: 'string' }, count: { type: 'integer' } },
      required: ['plant', 'count'],
    },
    passes: ({ output }) => /tulip/i.test(output?.plant) && output.count === 3,
  },
};
