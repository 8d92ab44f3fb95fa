import { validRange } from '@renovatebot/pep440';
import { decode } from '../../fs/bytes.js';
import type { Job } from '../runtime.js';
import { PYTHON_VERSION } from './release.js';
import { allows } from './requirements.js';
import { wheelAt, type Candidate } from './wheels.js';

/** A file on a page of the simple repository API. */
interface Link {
  url: string;
  hashes?: { sha256?: string };
  'requires-python'?: string | null;
  yanked?: boolean | string;
}

function linksInHtml(html: string): Link[] {
  return Array.from(html.matchAll(/<a\s(?:"[^"]*"|'[^']*'|[^<>"'])*/gi), ([tag]) => {
    const attribute = (name: string) =>
      new RegExp(`\\s${name}\\s*=\\s*(["'])(.*?)\\1`, 'i')
        .exec(tag)?.[2]
        ?.replaceAll('&lt;', '<')
        .replaceAll('&gt;', '>')
        .replaceAll('&amp;', '&');
    const yanked = /\sdata-yanked\b/i.test(tag);
    return { url: attribute('href') ?? '', 'requires-python': attribute('data-requires-python'), yanked };
  });
}

/** The wheels that a page lists, in JSON or HTML. The request is under the network policy. */
export async function listWheels(page: string, job: Job): Promise<(Candidate & { yanked: boolean })[]> {
  const accept = 'application/vnd.pypi.simple.v1+json, text/html;q=0.1';
  const { status, url, body, headers } = await job.fetch({ url: page, headers: [['accept', accept]] });
  if (status === 404) return [];
  if (status !== 200) throw new Error(`${page} answered ${status}.`);
  const json = new Headers(headers).get('content-type')?.includes('json');
  const links = json ? (JSON.parse(decode(body)) as { files: Link[] }).files : linksInHtml(decode(body));

  return links.flatMap(({ url: href, hashes, yanked, 'requires-python': python }) => {
    if (!URL.canParse(href, url)) return [];
    const address = new URL(href, url);
    if (hashes?.sha256) address.hash = `sha256=${hashes.sha256}`;
    const wheel = wheelAt(address.href, 'web');
    if (!wheel || (!wheel.foreign && python && validRange(python) && !allows(python, PYTHON_VERSION))) return [];
    return [{ ...wheel, yanked: !!yanked }];
  });
}
