import type { Client } from '@modelcontextprotocol/client';
import type { Tool, ToolContext, ToolOutput } from '../../agent/tool.js';
import type { JsonSchema, ToolInput } from '../../protocol/content.js';
import { head } from '../../protocol/text.js';
import type { McpConfig, McpState } from '../../protocol/tools.js';
import { isRecord } from '../../skills/fields.js';
import { connect, explain, isNetworkFailure, listTools, statusOf } from './client.js';
import { fromMcpResult } from './results.js';
import { Secrets } from './secrets.js';

interface Listed {
  name: string;
  description?: unknown;
  title?: unknown;
  inputSchema?: unknown;
  annotations?: { readOnlyHint?: unknown };
}

/** A list older than this is read again when it is next used, since not every server reports changes. */
const FRESH_MS = 60_000;
const FIRST_RETRY_MS = 1000;
/** After this many failures in a row, a server is tried only while the agent is in use. */
const MOST_TIMED_RETRIES = 5;

const CHANGED = 'The tool is unavailable as it was: its server removed or changed it, so the call did not run.';

/** One MCP server. It keeps its tools through an outage, and connects again by itself. */
export class McpLink {
  readonly name: string;
  state: Omit<McpState, 'name' | 'tools'> = { status: 'connecting', warnings: [] };
  /** Under the server's own names. */
  tools: Tool[] = [];
  readonly #config: McpConfig;
  readonly #secrets: Secrets;
  readonly #onChange: () => void;
  #client?: Promise<Client>;
  #listing?: Promise<void>;
  #listed = '';
  /** The JSON of each listed tool, by its name. */
  #entries = new Map<string, string>();
  /** Counts the reports of a change, so that one during a listing earns another. */
  #changes = 0;
  #due = 0;
  #failures = 0;
  #retry?: ReturnType<typeof setTimeout>;
  readonly #calls = new Set<Promise<unknown>>();

  constructor(name: string, config: McpConfig, onChange: () => void) {
    this.name = name;
    this.#config = config;
    this.#secrets = new Secrets(config);
    this.#onChange = onChange;
  }

  /** Reads the list if that is due or, with `retry`, if the server has failed. It never rejects. */
  async refresh(retry = false): Promise<void> {
    if (Date.now() >= this.#due || (retry && this.state.status === 'failed'))
      this.#listing ??= this.#list().finally(() => (this.#listing = undefined));
    await this.#listing;
  }

  async #list(): Promise<void> {
    clearTimeout(this.#retry);
    try {
      for (let seen = -1; seen < this.#changes;) {
        seen = this.#changes;
        const warnings: string[] = [];
        await this.#use(async (client) => {
          this.#take(await listTools(client, (warning) => warnings.push(warning)), warnings);
          this.state = { status: 'connected', protocol: client.getNegotiatedProtocolVersion(), warnings };
        });
      }
      this.#failures = 0;
      this.#due = Date.now() + FRESH_MS;
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    this.state = { ...this.state, status: 'failed', error: explain(error, this.#secrets) };
    this.#retryIn(Math.min(FRESH_MS, FIRST_RETRY_MS * 2 ** this.#failures++));
  }

  #retryIn(ms: number): void {
    clearTimeout(this.#retry);
    this.#due = Date.now() + ms;
    if (this.#failures <= MOST_TIMED_RETRIES) this.#retry = setTimeout(() => this.#relist(), ms);
  }

  #relist(): void {
    this.#changes++;
    this.#due = 0;
    void this.refresh();
  }

  #connect(): Promise<Client> {
    if (this.#client) return this.#client;
    const opening: Promise<Client> = connect(this.#config, this.#secrets, {
      listChanged: () => this.#relist(),
      deaf: () => this.#drop(opening) && this.#retryIn(FIRST_RETRY_MS),
    });
    opening.catch(() => this.#drop(opening));
    return (this.#client = opening);
  }

  /** Forgets a connection, and closes it once the calls that are on it have ended. Gives whether it was the current one. */
  #drop(client: Promise<Client>): boolean {
    if (this.#client !== client) return false;
    this.#client = undefined;
    Promise.allSettled(this.#calls)
      .then(async () => (await client).close())
      .catch(() => {});
    return true;
  }

  /** A server that has forgotten the session refuses the request unread, so that is sent once more on a new one. */
  async #use<T>(work: (client: Client) => Promise<T>, again = true): Promise<T> {
    const opening = this.#connect();
    const client = await opening;
    const working = work(client);
    this.#calls.add(working);
    try {
      return await working;
    } catch (error) {
      const status = statusOf(error);
      const forgotten = status === 404 || status === 400;
      if (forgotten || isNetworkFailure(error)) this.#drop(opening);
      if (!forgotten || !again) throw error;
      this.#retryIn(FIRST_RETRY_MS);
      return await this.#use(work, false);
    } finally {
      this.#calls.delete(working);
    }
  }

  #take(entries: unknown[], warnings: string[]): void {
    const listed = new Map<string, Listed>();
    for (const [at, entry] of entries.entries()) {
      const name = isRecord(entry) && entry.name;
      if (typeof name !== 'string' || !name) warnings.push(`Tool number ${at + 1} has no name.`);
      else if (listed.has(name)) warnings.push(`A second tool is named ${this.#secrets.scrub(head(name, 200))}.`);
      else listed.set(name, { ...(entry as object), name });
    }
    const text = JSON.stringify([...listed.values()]);
    if (text === this.#listed) return;
    this.#listed = text;
    this.#entries = new Map(Array.from(listed, ([name, entry]) => [name, JSON.stringify(entry)]));
    const clean = this.#secrets.scrub(text) === text;
    this.tools = Array.from(listed.values(), (entry) =>
      this.#toTool(clean ? entry : this.#secrets.scrubAll(entry), entry.name),
    );
    this.#onChange();
  }

  #toTool({ name, description, title, inputSchema, annotations }: Listed, ownName: string): Tool {
    const schema = isRecord(inputSchema) ? inputSchema : {};
    const readOnly = annotations?.readOnlyHint === true;
    const about = [description, title].find((text) => typeof text === 'string') ?? '';
    const entry = this.#entries.get(ownName);
    return {
      spec: { name, description: about, input_schema: schema },
      kind: readOnly ? 'read' : 'write',
      asks: () => (readOnly ? undefined : `This tool can change things through the server ${this.name}.`),
      // The list may have changed while the call waited for its approval.
      run: async (input, context) =>
        this.#entries.get(ownName) === entry
          ? this.#call(ownName, schema, input, context)
          : { content: CHANGED, isError: true },
    };
  }

  async #call(
    name: string,
    schema: JsonSchema,
    input: ToolInput,
    { signal, output }: ToolContext,
  ): Promise<ToolOutput> {
    let sent = false;
    try {
      const result = await this.#use((client) => {
        signal.throwIfAborted();
        sent = true;
        return client.callTool(
          { name, arguments: input },
          {
            signal,
            timeout: Math.min((this.#config.timeoutSeconds || 120) * 1000, 2 ** 31 - 1),
            resetTimeoutOnProgress: true,
            onprogress: ({ message }) => message && output(`${this.#secrets.scrub(message)}\n`),
            // With no output schema: the call has had its effect, so a result that strays from one is no failure.
            toolDefinition: { name, inputSchema: { ...schema, type: 'object' } },
          },
        );
      });
      if (this.state.status === 'failed') this.#relist();
      const { content, isError } = fromMcpResult(result);
      const clean = content.map((block) =>
        block.type === 'text' ? { ...block, text: this.#secrets.scrub(block.text, isError) } : block,
      );
      return { content: clean, isError, outside: true };
    } catch (error) {
      signal.throwIfAborted();
      const status = statusOf(error);
      const unanswered = isNetworkFailure(error) || (error as { code?: unknown }).code === 'REQUEST_TIMEOUT';
      if (!sent || status || isNetworkFailure(error)) this.#fail(error);
      const unknown = sent && (unanswered || status! >= 500) ? ' The call may or may not have taken effect.' : '';
      const content = `The call to the server ${this.name} failed. ${explain(error, this.#secrets)}${unknown}`;
      return { content, isError: true, outside: true };
    }
  }
}
