const KB = 1024;
const MB = 1024 * KB;

/** Every limit that a site can set, with the value that holds when it does not. */
export const DEFAULT_LIMITS = {
  /** Model requests in a run. */
  steps: 200,
  /** Tokens in a run: input, cached and output, subagents included. */
  tokens: Infinity,
  /** Levels of subagents. */
  subagentDepth: 2,
  /** Subagents that work at once on each level. Others wait their turn. */
  subagents: 4,
  /** Tokens in context at which a thread is summarised, if 85% of the window is not less. */
  contextTokens: 150_000,
  /** Characters of a result or message that go to the model, if a tenth of the window is not less. */
  resultChars: 80_000,
  /** Times that a failed model request is sent again. */
  retries: 4,
  /** Bytes in the answer to a request by `fetch_url` or a script. */
  downloadBytes: 100 * MB,
  /** Seconds that a call of `execute` or `eval` may run, not counting approvals and the loading of a runtime. */
  commandSeconds: 120,
  /** Bytes that it may print. */
  outputBytes: 10 * MB,
  /** Bytes in a file. */
  fileBytes: 1024 * MB,
  /** Bytes in a SKILL.md. */
  skillMdBytes: 2 * MB,
  /** Bytes in the frontmatter of a SKILL.md. */
  frontmatterBytes: 64 * KB,
  /** Files in a skill. */
  skillFiles: 5000,
  /** Bytes in a skill, unpacked. */
  skillBytes: 100 * MB,
  /** Files in one drop or archive. */
  dropFiles: 50_000,
  /** Bytes in one drop or archive, unpacked. */
  dropBytes: 1024 * MB,
  /** Characters of the skill catalog. The skills past it are found with `search_skills`. */
  catalogChars: 26_000,
  /** Characters of added, MCP and WebMCP tools that are declared. The others are found with `search_tools`. */
  toolChars: 16_000,
  /** Characters of a memory file that are kept in context. */
  memoryChars: 40_000,
};

/** Every limit. Going past one is refused with a message that names it. */
export type Limits = typeof DEFAULT_LIMITS;
