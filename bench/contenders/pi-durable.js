import { BACKGROUND_CONTEXT as context } from '@earendil-works/chord/context';
import { AssistantEntry, createRegistry, defineExtension, defineTool, Harness } from '@earendil-works/pi-durable';
import { IndexedDbStorage } from '@earendil-works/pi-durable/storage/indexeddb';
import { createModels, createProvider } from '@earendil-works/pi-ai/models';
import { anthropicMessagesApi } from '@earendil-works/pi-ai/api/anthropic-messages.lazy';
import { anthropicProvider } from '@earendil-works/pi-ai/providers/anthropic';
import { KEY, SYSTEM, TOOL } from './task.js';

/** The newest Sonnet in the catalog of the pi-ai that pi-durable pins. */
const MODEL = 'claude-sonnet-5-5';

/** pi-durable on IndexedDB, with its default settings. A read-only tool is declared safe to replay. */
export async function open({ run, readOnly }) {
  const models = createModels();
  models.setProvider(anthropicProvider());
  models.setProvider(
    createProvider({
      id: 'anthropic',
      auth: { apiKey: { name: 'Key', resolve: async () => ({ auth: { apiKey: KEY } }) } },
      models: [{ ...models.getModel('anthropic', MODEL), baseUrl: location.origin }],
      api: anthropicMessagesApi(),
    }),
  );
  const look = defineTool({
    name: TOOL.name,
    description: TOOL.description,
    parameters: TOOL.schema,
    ...(readOnly && { replay: 'safe' }),
    execute: async (input) => ({ output: [{ type: 'text', text: run(input) }] }),
  });
  const registry = createRegistry();
  if (run) registry.install(defineExtension({ name: 'site', tools: [look] }));
  const harness = await Harness.open(await IndexedDbStorage.open('pi'), { models, registry }, context);
  const agent = { model: { provider: 'anthropic', modelId: MODEL }, instructions: SYSTEM };
  const root = await harness.root(context, { agent });
  // A watch is how a page follows the reply. It gives the partial text at intervals, not each delta.
  (await root.watch(context)).start(async () => {});
  return async (content) => {
    const settled = await (await root.submit({ type: 'input', content }, context)).wait(context);
    if (settled.status !== 'done') throw new Error(JSON.stringify(settled));
    const answer = await root.commit((tx) => tx.entry(AssistantEntry, settled.answer), context);
    return answer.model[0].content.map(({ text }) => text).join('');
  };
}
