import type { MediaBlock } from './content.js';
import { AgentError } from './errors.js';

/** The service takes 10,485,760 base64 characters for an image. A PDF must leave room in a request of 32 MB. */
const MOST_BYTES = { image: 7_864_320, document: 15_000_000 };

const SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG\r\n/, 'image/png'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
  [/^%PDF-\d/, 'application/pdf'],
];

/** An image or a PDF as the model takes it, going by the bytes and not the name. Undefined for anything else. */
export function toMedia(bytes: Uint8Array, name: string): MediaBlock | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  const media_type = SIGNATURES.find(([signature]) => signature.test(start))?.[1];
  if (!media_type) return undefined;
  const type = media_type.startsWith('image') ? 'image' : 'document';
  if (bytes.length > MOST_BYTES[type]) {
    throw new AgentError(
      'limit_exceeded',
      `${name} has ${bytes.length} bytes, and the model takes at most ${MOST_BYTES[type]}. Use a smaller copy.`,
    );
  }
  let binary = '';
  for (let at = 0; at < bytes.length; at += 8192)
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 8192));
  return { type, source: { type: 'base64', media_type, data: btoa(binary) } };
}
