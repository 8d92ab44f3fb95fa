export { extendsRequest, lastUserText, toolResults, type ToolResult } from './inspect.js';
export { startSimulator } from './server.js';
export type * from './types.js';
