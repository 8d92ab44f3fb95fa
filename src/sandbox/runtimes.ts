/** The language runtimes, by name: their commands, and the scripts that make one worth warming. */
export const RUNTIMES = {
  python: {
    commands: ['python', 'python3', 'python3.11', 'python3.12', 'python3.13', 'python3.14', 'pip', 'pip3', 'uv', 'uvx'],
    scripts: /\.py\b/,
  },
  node: { commands: ['node', 'tsx', 'ts-node', 'npx', 'npm'], scripts: /\.[cm]?[jt]s\b/ },
};

/** A language that the shell hands commands to. */
export type RuntimeName = keyof typeof RUNTIMES;
