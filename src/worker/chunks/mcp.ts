export * from '../../tools/mcp/server.js';

declare module '../load.js' {
  interface Chunks {
    mcp: typeof import('./mcp.js');
  }
}
