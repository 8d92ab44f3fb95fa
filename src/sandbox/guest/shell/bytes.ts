/**
 * just-bash passes bytes as strings of one character each, and joins outputs as text. Bytes that are not UTF-8 survive that
 * here as lone surrogates, which no text has.
 */
import type { ExecResult } from 'just-bash/browser';
import type { Bytes } from '../../../protocol/files.js';
import { concat } from '../../view.js';
import { internals } from './internals.js';

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const ESCAPE = 0xdc00;
/** Few enough to pass as arguments. */
const PIECE = 8192;
const NOT_ASCII = /[^\0-\x7f]/; // oxlint-disable-line no-control-regex

/** One character for each byte, whatever the bytes mean. `fromLatin1` undoes it. */
export function toLatin1(bytes: Uint8Array): string {
  const pieces: string[] = [];
  for (let at = 0; at < bytes.length; at += PIECE) {
    pieces.push(Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + PIECE)));
  }
  return pieces.join('');
}

/** One byte for each character, of which only the low eight bits count. */
export function fromLatin1(text: string): Bytes {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/**
 * Decodes UTF-8. If it is not that, each byte past ASCII becomes a lone surrogate, so that `fromText` loses nothing.
 */
export function toText(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch {
    return toLatin1(bytes).replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(ESCAPE + byte.charCodeAt(0)));
  }
}

/** The text of a script. One saved on Windows would fail on its first line. */
export function toScript(bytes: Uint8Array): string {
  const text = toText(bytes).replace(/^\ufeff/, '');
  return /(?<!\r)\n/.test(text) ? text : text.replaceAll('\r\n', '\n');
}

/** Encodes as UTF-8, and gives back the bytes that `toText` had to escape. */
export function fromText(text: string): Bytes {
  if (text.isWellFormed()) return encoder.encode(text);
  const runs = text.split(/([\udc80-\udcff][\0-\x7f\udc80-\udcff]*)/u); // oxlint-disable-line no-control-regex
  return concat(runs.map((run, index) => (index % 2 ? fromLatin1(run) : encoder.encode(run))));
}

const isBytes = ({ stdoutKind, stdoutEncoding }: ExecResult) => (stdoutKind ?? stdoutEncoding ?? 'text') !== 'text';

/** The bytes that a command printed, whether just-bash holds them as text or as Latin-1. */
export const stdoutOf = (result: ExecResult): Bytes => (isBytes(result) ? fromLatin1 : fromText)(result.stdout);

/** What a command answers. */
export function result(exitCode: number, stdout: Uint8Array | string = '', stderr = ''): ExecResult {
  if (typeof stdout === 'string') return { exitCode, stdout, stderr };
  return { exitCode, stdout: toLatin1(stdout), stderr, stdoutKind: 'bytes', stdoutEncoding: 'binary' };
}

internals.textOfResult = (output) =>
  isBytes(output) && NOT_ASCII.test(output.stdout) ? toText(fromLatin1(output.stdout)) : output.stdout;
internals.decodeText = (bytes) =>
  NOT_ASCII.test(bytes) && !/[\u0100-\uffff]/.test(bytes) ? toText(fromLatin1(bytes)) : bytes;
internals.encodeText = (text) => (NOT_ASCII.test(text) ? toLatin1(fromText(text)) : text);
