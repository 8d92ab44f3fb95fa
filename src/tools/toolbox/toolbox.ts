import type { Tool } from '../../agent/tool.js';
import { sleep } from '../../protocol/async.js';
import type { Config, SiteTool } from '../../protocol/config.js';
import { messageOf } from '../../protocol/errors.js';
import type { Packed } from '../../protocol/rpc.js';
import type { McpState, PageTools } from '../../protocol/tools.js';
import { readingResults } from '../mcp/results.js';
import type { McpLink } from '../mcp/server.js';
import { adopt, adoptForeign, claimNames, plainName, type FindFault, type Late } from './adopt.js';
import { View, type Fixed, type Source } from './view.js';

/** The parts that load on first need. */
interface ToolboxParts {
  mcp(): Promise<typeof import('../mcp/server.js')>;
  search(): Promise<typeof import('../../skills/search.js')>;
  validator(): Promise<typeof import('../../agent/validate.js')>;
  siteTool(packed: Packed<SiteTool>): Tool;
}

/** How long the first request waits for the servers. One that takes longer is announced when it comes. */
const FIRST_WAIT_MS = 1500;
/** How long a search, a skill or the site waits for a server that is connecting. */
const ASKED_WAIT_MS = 5000;

/** The tools that come and go: the site's added ones, WebMCP's, and those of MCP servers. */
export class Toolbox {
  readonly parts: ToolboxParts;
  readonly limits: Config['limits'];
  /** Resolves when every server has answered or failed, or has had its time. */
  readonly started: Promise<unknown>;
  readonly #config: Config;
  readonly #views = new Map<Fixed, View>();
  #page: PageTools = { added: [], webmcp: [], removed: [] };
  #links: McpLink[] = [];
  #loading?: Promise<void>;
  #loadError?: string;
  #sources?: Source[];

  constructor(config: Config, parts: ToolboxParts) {
    this.#config = config;
    this.limits = config.limits;
    this.parts = parts;
    this.started = this.connect(FIRST_WAIT_MS);
  }

  set(tools: PageTools): void {
    this.#page = tools;
    this.#changed();
  }

  /** The tools of one agent, as they are now. */
  view(fixed: Fixed): View {
    if (!this.#views.has(fixed)) this.#views.set(fixed, new View(this, fixed, this.#read(), this.#page.removed));
    return this.#views.get(fixed)!;
  }

  /** Brings the servers up to date where that is due, and waits at most `ms` for it. `tool` picks just its server. */
  async connect(ms = ASKED_WAIT_MS, tool?: string): Promise<void> {
    const servers = Object.entries(this.#config.mcp);
    if (!servers.length) return;
    await (this.#loading ??= this.parts.mcp().then(
      ({ McpLink }) => {
        this.#links = servers.map(([name, server]) => new McpLink(name, server, () => this.#changed()));
      },
      (error) => {
        this.#loading = undefined;
        this.#loadError = messageOf(error);
      },
    ));
    const links = this.#links.filter(({ name }) => tool?.startsWith(plainName(prefixOf(name)).slice(0, 50)) ?? true);
    const waits = links.map((link) => {
      // A server that hangs must not cost each search the whole wait.
      const most = link.state.status === 'connecting' ? ms : Math.min(ms, FIRST_WAIT_MS);
      return Promise.race([link.refresh(ms > 0), sleep(most)]);
    });
    await Promise.all(waits);
  }

  async servers(): Promise<McpState[]> {
    await this.connect();
    return Object.keys(this.#config.mcp).map((name, at) => ({
      name,
      ...(this.#links[at]?.state ?? { status: 'failed', error: this.#loadError, warnings: [] }),
      tools: this.#read()
        .filter(({ server }) => server === name)
        .flatMap(({ tools }) => tools.map(({ tool }) => tool.spec.name)),
    }));
  }

  /** A line for each server whose tools are missing. */
  troubles(): string[] {
    return this.#links.flatMap(({ name, state: { status }, tools }) =>
      status === 'connected' || tools.length ? [] : [`The server ${name} cannot be reached now.`],
    );
  }

  #changed(): void {
    this.#sources = undefined;
    this.#views.clear();
  }

  #read(): Source[] {
    if (this.#sources) return this.#sources;
    const { parts } = this;
    const findFault: FindFault = async (schema, value) => {
      const validator = await parts.validator();
      try {
        return validator.findFault(schema, value);
      } catch {
        return undefined;
      }
    };
    const added = this.#page.added.map((packed) => adopt(parts.siteTool(packed)));
    const taken = new Set(added.map(({ ownName }) => ownName));
    const foreign = (tools: Tool[], prefix = ''): Late[] =>
      claimNames(
        tools.map(({ spec }) => prefix + spec.name),
        taken,
      ).map((name, at) => adoptForeign(tools[at]!, name, findFault));
    const servers = this.#links.map(({ name, tools }) => ({ server: name, tools: foreign(tools, prefixOf(name)) }));
    const webmcp = foreign(this.#page.webmcp.map((packed) => readingResults(parts.siteTool(packed))));
    return (this.#sources = [{ tools: added }, { tools: webmcp }, ...servers]);
  }
}

const prefixOf = (server: string) => `mcp__${server}__`;
