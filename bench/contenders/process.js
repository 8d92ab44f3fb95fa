// `deepagents/browser` reads this global as it loads.
globalThis.process ??= { env: {} };
