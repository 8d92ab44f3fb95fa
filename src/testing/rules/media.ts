import { imageSize } from 'image-size';
import type { Model } from '../models.js';
import { walk, type Prompt } from '../prompt.js';
import { reject } from '../rejection.js';

const MAX_BASE64 = 10_485_760;
const MAX_SIDE = 8000;
/** Past this many images in a request, each must be smaller. */
const MANY = 20;
const MAX_SIDE_OF_MANY = 2000;

function decode(data: string, at: string): Buffer {
  if (/[^A-Za-z0-9+/=]/.test(data)) reject(`${at}: invalid base64 data`);
  return Buffer.from(data, 'base64');
}

function unreadable(message: string, path: string): never {
  reject(message, 400, { error_code: 'media_processing_failed', paths: [path] });
}

/** Checks an image's bytes, and returns its longer side. */
function readImage(data: string, mediaType: string | undefined, path: string): number {
  const at = `${path}.image.source.base64`;
  if (data.length > MAX_BASE64)
    reject(`${at}: image exceeds 10 MB maximum: ${data.length} bytes > ${MAX_BASE64} bytes`);
  const bytes = decode(data, at);
  let size;
  try {
    size = imageSize(bytes);
  } catch {
    unreadable('Could not process image', path);
  }
  if (`image/${size.type?.replace('jpg', 'jpeg')}` !== mediaType)
    reject(`${at}.data: Image does not match the provided media type ${mediaType}`);
  return Math.max(size.width, size.height);
}

/** Checks a PDF's bytes, and counts its pages, but for those described inside compressed object streams. */
function readPdf(data: string, path: string): number {
  const at = `${path}.pdf.source.base64.data`;
  const text = decode(data, at).toString('latin1');
  if (!text.slice(0, 1024).includes('%PDF-')) unreadable(`${at}: The PDF specified was not valid.`, path);
  if (/\/Encrypt\s*(\d+ \d+ R|<<)/.test(text)) unreadable(`${at}: The PDF specified is password protected.`, path);
  return text.match(/\/Type\s*\/Page\b/g)?.length ?? 1;
}

/** The rules on images and PDFs. Those given by URL or file id are counted and never fetched. */
export function checkMedia({ blocks }: Prompt, { maxMedia }: Pick<Model, 'maxMedia'>): void {
  const images: { path: string; side: number }[] = [];
  let pages = 0;
  walk(blocks, ({ type, source }, path) => {
    const data = source?.type === 'base64' ? source.data : undefined;
    if (type === 'image') images.push({ path, side: data == null ? 0 : readImage(data, source?.media_type, path) });
    if (type === 'document' && data != null) pages += readPdf(data, path);
  });
  if (images.length > maxMedia) reject(`Too much media: ${images.length} images > ${maxMedia}`);
  if (pages > maxMedia) reject(`A maximum of ${maxMedia} PDF pages may be provided.`);

  const many = images.length > MANY;
  const limit = many ? MAX_SIDE_OF_MANY : MAX_SIDE;
  const paths = images.filter(({ side }) => side > limit).map(({ path }) => path);
  if (paths.length)
    reject(
      `${paths[0]}.image.source.base64.data: At least one of the image dimensions exceed max allowed size${many ? ' for many-image requests' : ''}: ${limit} pixels`,
      400,
      { error_code: 'image_dimensions_too_large', paths },
    );
}
