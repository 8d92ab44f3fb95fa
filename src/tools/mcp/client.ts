import './jitless.js';
import { Client, StreamableHTTPClientTransport, type AuthProvider } from '@modelcontextprotocol/client';
import { z } from 'zod/v4';
import { messageOf } from '../../protocol/errors.js';
import { VERSION } from '../../protocol/rpc.js';
import { head } from '../../protocol/text.js';
import type { McpConfig } from '../../protocol/tools.js';
import type { Secrets } from './secrets.js';

/** How long a server has for each step of connecting and for each page of its list. */
const ANSWER_MS = 15_000;
const MOST_TOOLS = 10_000;
const MOST_PAGES = 1000;

/** The client's own schema would refuse a whole page for one tool's fault. */
const PAGE = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

/** What a connection reports by itself. */
interface Listeners {
  listChanged: () => void;
  /** The stream that brings changes has ended for good. */
  deaf: () => void;
}

/** Fails a call as soon as its stream ends with no answer, where the client would wait out its time. */
class Transport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!('method' in message && 'id' in message) || message.method !== 'tools/call')
      return super.send(message, options);
    const error = { code: -32000, message: 'The connection was lost, so the outcome is unknown' };
    const onRequestStreamEnd = () => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

/** Connects in whichever revision the server speaks. */
export async function connect(config: McpConfig, secrets: Secrets, listeners: Listeners): Promise<Client> {
  async function open(mode: 'auto' | 'legacy'): Promise<Client> {
    const tools = { autoRefresh: false, debounceMs: 0, onChanged: listeners.listChanged };
    const client = new Client(
      { name: 'deeptab', version: VERSION },
      { versionNegotiation: { mode }, listChanged: { tools } },
    );
    const options = { authProvider: authOf(config, secrets), requestInit: { headers: config.headers } };
    await client.connect(new Transport(new URL(config.url), options), { timeout: ANSWER_MS });
    client.onerror = ({ message }) => message.startsWith('Maximum reconnection') && listeners.deaf();
    void client.autoOpenedSubscription?.closed.then(() => listeners.deaf());
    return client;
  }
  // An older server's CORS rules may block the newer revision's headers. The client allows for that only on a page.
  return open('auto').catch((error) => (isNetworkFailure(error) ? open('legacy') : Promise.reject(error)));
}

function authOf({ token }: McpConfig, secrets: Secrets): AuthProvider {
  async function ask(refresh: boolean): Promise<string | undefined> {
    const given =
      typeof token === 'function'
        ? await token({ refresh }, { signal: AbortSignal.timeout(ANSWER_MS * 4) }).catch(() => {
            // What it threw may quote a credential.
            throw new Error('Its token function threw or gave no answer');
          })
        : token;
    if (given != null && typeof given !== 'string') throw new Error('Its token is not a string');
    const bare = given?.trim().replace(/^Bearer\s+/i, '');
    if (bare && /[^ -~]/.test(bare)) throw new Error('Its token has characters that a header cannot hold');
    if (bare) secrets.remember(bare);
    return bare;
  }
  let renewed: string | undefined;
  return {
    async token() {
      const next = renewed;
      renewed = undefined;
      return next ?? ask(false);
    },
    onUnauthorized: async () => void (renewed = await ask(true)),
  };
}

/** Every entry of the server's list, unchecked. */
export async function listTools(client: Client, warn: (warning: string) => void): Promise<unknown[]> {
  const tools: unknown[] = [];
  const cursors = new Set<string | undefined>();
  for (let cursor: string | undefined; client.getServerCapabilities()?.tools;) {
    cursors.add(cursor);
    const page = await client.request({ method: 'tools/list', params: { cursor } }, PAGE, { timeout: ANSWER_MS });
    for (const tool of page.tools) tools.push(tool);
    cursor = page.nextCursor ?? undefined;
    if (tools.length > MOST_TOOLS || cursors.size >= MOST_PAGES) {
      warn(`The list was cut at ${MOST_TOOLS} tools or ${MOST_PAGES} pages.`);
      break;
    }
    if (cursors.has(cursor)) break;
  }
  return tools.slice(0, MOST_TOOLS);
}

interface Thrown {
  name?: string;
  code?: unknown;
  cause?: unknown;
  data?: { status?: number; cause?: unknown };
}

/** The HTTP status that an error stands for, if any. */
export function statusOf(error: unknown): number | undefined {
  const { name, data } = error as Thrown;
  return name === 'UnauthorizedError' ? 401 : name === 'InsufficientScopeError' ? 403 : data?.status;
}

/** Whether no answer could be read at all. */
export function isNetworkFailure(error: unknown): boolean {
  const { name, cause, data } = (error ?? {}) as Thrown;
  return name === 'TypeError' || (!!(cause ?? data?.cause) && isNetworkFailure(cause ?? data?.cause));
}

/** The cause of a failure and its remedy, with no credential in it. */
export function explain(error: unknown, secrets: Secrets): string {
  const status = statusOf(error);
  if (status === 401 || status === 403) return `It refused the credentials (${status}). Check its token.`;
  if (isNetworkFailure(error))
    return 'It cannot be reached. Check its url, that it is up, and that its CORS rules allow this origin and the headers of MCP.';
  if ((error as Thrown).code === 'REQUEST_TIMEOUT') return 'It did not answer in time.';
  const message = head(secrets.scrub(messageOf(error), true), 1000).replace(/\.?$/, '.');
  return status ? `It answered ${status}: ${message}` : message;
}
