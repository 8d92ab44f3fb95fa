/** The language runtimes, by the name of their chunk: their commands, and the scripts that make one worth warming. */
export const RUNTIMES = {
  python: { commands: ['python', 'python3', 'pip', 'pip3', 'uv'], scripts: /\.py\b/ },
  node: { commands: ['node', 'tsx', 'ts-node', 'npx', 'npm'], scripts: /\.[cm]?[jt]s\b/ },
};

export type RuntimeName = keyof typeof RUNTIMES;
