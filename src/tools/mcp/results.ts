import type { Tool, ToolOutput } from '../../agent/tool.js';
import { textBlock, textOf, type Content } from '../../protocol/content.js';
import { messageOf } from '../../protocol/errors.js';
import { toMedia } from '../../protocol/media.js';

interface Piece {
  type?: string;
  text?: string;
  data?: string;
  blob?: string;
  uri?: string;
  name?: string;
  description?: string;
  mimeType?: string;
  resource?: Piece;
}

/** The result of an MCP tool as the model takes it. What it cannot take is named in its place. */
export function fromMcpResult(result: object): { content: Content; isError: boolean } {
  const { content: pieces = [], structuredContent, isError } = result as Record<string, unknown>;
  const content = (pieces as Piece[]).flatMap(toBlocks);
  const json = JSON.stringify(structuredContent);
  // Servers are told to repeat a structured result as text, and most do.
  if (json && !content.some((block) => block.type === 'text' && compact(block.text) === json))
    content.push(textBlock(json));
  return { content, isError: isError === true };
}

/** Wraps a WebMCP tool. The browser gives its result as text, which is often one of MCP's shape as JSON. */
export function readingResults(tool: Tool): Tool {
  return {
    ...tool,
    async run(input, context) {
      const output = (await tool.run(input, context)) as ToolOutput;
      try {
        const result = JSON.parse(textOf(output.content as Content)) as { content: Piece[] };
        const known = Object.keys(result).every((key) => /^(content|structuredContent|isError|_meta)$/.test(key));
        const fits = known && result.content.every(({ type }) => /^(text|image|audio|resource(_link)?)$/.test(type!));
        return fits ? { ...output, ...fromMcpResult(result) } : output;
      } catch {
        return output;
      }
    },
  };
}

function toBlocks(piece: Piece): Content {
  const { type = 'data', text, uri, name, description, mimeType = 'unknown type', data = piece.blob, resource } = piece;
  if (resource) return [textBlock(`Resource ${resource.uri}:`), ...toBlocks(resource)];
  if (typeof text === 'string') return [textBlock(text)];
  if (type === 'resource_link') return [textBlock(['Link:', name, uri, description].filter(Boolean).join(' '))];
  const omitted = (why: string) => textBlock(`[${type} (${mimeType}) left out: ${why}]`);
  try {
    const binary = atob(data ?? '');
    const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
    return [toMedia(bytes, 'It') ?? omitted('only PNG, JPEG, GIF, WebP and PDF can be shown')];
  } catch (error) {
    return [omitted(messageOf(error))];
  }
}

function compact(text: string): string {
  try {
    return JSON.stringify(JSON.parse(text));
  } catch {
    return text;
  }
}
