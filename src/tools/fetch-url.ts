import { defineTool, spec, STRING, type Tool, type ToolContext } from '../agent/tool.js';
import type { NetworkConfig } from '../protocol/sandbox.js';
import { grantFor, reasonToAsk, webURL } from '../sandbox/origins.js';
import type { readWebPage } from '../sandbox/web-page.js';

/** `fetch_url`. It asks first where the network policy says to, and again if a redirect leads somewhere not cleared. */
export function fetchUrl(network: NetworkConfig, load: () => Promise<{ readWebPage: typeof readWebPage }>): Tool {
  return defineTool<{ url: string }>({
    spec: spec('fetch_url', 'Get a web page as Markdown, or a text file, image or PDF.', { url: STRING }, 'url'),
    kind: 'read',
    asks: ({ url }) => reasonToAsk(network, webURL(url)),
    covers: ({ url }) => grantFor(webURL(url)),
    async run({ url }, context) {
      // The gate has cleared this origin. A redirect to another is asked about on the way.
      const ask: ToolContext['ask'] = async (question) =>
        question.covers === grantFor(webURL(url)) || context.ask(question);
      return (await load()).readWebPage(network, url, { ...context, ask });
    },
  });
}
