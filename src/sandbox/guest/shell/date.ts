/** `date`. just-bash's reads a date as the browser does, which makes one of almost any text. */
import { result } from './bytes.js';
import { command, parseOptions } from './command.js';
import { internals } from './internals.js';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const DAYS = 'sun mon tue wed thu fri sat'.split(' ');
const MONTH = `(${MONTHS.join('|')})[a-z]*\\.?`;
const SECONDS: Record<string, number> = { sec: 1, min: 60, hou: 3600 };
const ISO: Record<string, string> = { d: '%F', h: '%FT%H%:z', m: '%FT%R%:z', s: '%FT%T%:z', n: '%FT%T,%N%:z' };

const fieldsOf = (time: number, zone: string) =>
  internals
    .strftime('%Y %m %d %H %M %S', Math.floor(time / 1000), zone)
    .split(' ')
    .map(Number);
const utc = ([year, month, ...rest]: number[]) => Date.UTC(year!, month! - 1, ...rest);

/** Reads what `date -d` takes: a day, a time, a zone, a weekday and steps such as `3 days ago`. Throws on all else. */
export function dateOf(text: string, zone: string): Date {
  if (/^@-?\d+(\.\d+)?$/.test(text)) return new Date(Math.round(Number(text.slice(1)) * 1000));
  let rest = text.toLowerCase();
  function take(source: string): string[] | undefined {
    const found = new RegExp(`(?<![a-z\\d])(?:${source})(?![a-z\\d])`).exec(rest);
    if (found) rest = rest.replace(found[0], ' ');
    return found?.slice(1);
  }
  rest = rest.replace(/(\d)t(\d)/, '$1 $2');
  const now = Date.now();
  const today = fieldsOf(now, zone);
  const clock = take(String.raw`(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?`);
  const day =
    take(String.raw`(\d{4})[-/](\d\d?)[-/](\d\d?)`) ??
    take(String.raw`(\d{4})(\d\d)(\d\d)(?! *(?:sec|min))`) ??
    take(String.raw`(\d\d?)/(\d\d?)/(\d{4})`)?.map((_, at, parts) => parts[(at + 2) % 3]!) ??
    take(String.raw`(\d\d?)[ -]${MONTH}(?:[ -](\d{4}))?`)?.reverse() ??
    take(String.raw`${MONTH} +(\d\d?)(?:,? +(\d{4}))?`)?.map((_, at, parts) => parts[(at + 2) % 3]!);
  const weekday = take(`(?:(next|last|this) )?(${DAYS.join('|')})(?:day|sday|nesday|rsday|urday)?`);
  const offset = clock?.[5] ?? take('(utc|gmt)')?.[0];
  const fields = [...today];
  if (day)
    fields.splice(0, 3, Number(day[0] ?? today[0]), MONTHS.indexOf(day[1]!) + 1 || Number(day[1]), Number(day[2]));
  const isGiven = day || clock || weekday || !text.trim();
  if (isGiven) fields.splice(3, 3, ...[0, 1, 2].map((at) => Number(clock?.[at] ?? 0)));
  if (clock?.[4]) fields[3] = (fields[3]! % 12) + (clock[4] === 'pm' ? 12 : 0);
  const isReal = fieldsOf(utc(fields), 'UTC').join() === fields.join();
  if (weekday && !day) {
    const ahead = (DAYS.indexOf(weekday[1]!) - new Date(utc(fields)).getUTCDay() + 7) % 7;
    fields[2]! += weekday[0] === 'last' ? ahead - 7 : ahead || (weekday[0] === 'next' ? 7 : 0);
  }
  let extra = isGiven ? Math.round(Number(clock?.[3]?.replace(',', '.') ?? 0) * 1000) : now % 1000;
  rest = rest
    .replace(/yesterday/g, ' -1 day')
    .replace(/tomorrow/g, ' 1 day')
    .replace(/\b(now|today)\b/g, '');
  const step = String.raw`(?:([+-]? *\d+|next|last|this) *)?(sec(?:ond)?|min(?:ute)?|hour|day|week|month|year)s?( ago)?`;
  for (let found; (found = take(step));) {
    const [count = '1', unit = '', ago] = found;
    const steps = ({ next: 1, last: -1, this: 0 }[count] ?? Number(count.replaceAll(' ', ''))) * (ago ? -1 : 1);
    const seconds = SECONDS[unit.slice(0, 3)];
    if (seconds) extra += steps * seconds * 1000;
    else fields[{ year: 0, month: 1 }[unit] ?? 2]! += unit === 'week' ? steps * 7 : steps;
  }
  let time = utc(fields);
  if (!isReal || /[^\s,]/.test(rest) || Number.isNaN(time)) throw new Error(`invalid date '${text}'`);
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(offset ?? '') ?? [];
  if (offset) time -= (Number(hours) * 60 + Number(minutes)) * (sign === '-' ? -60_000 : 60_000);
  // The zone's offset depends on the moment, so the first guess is corrected once.
  else for (let turn = 0; turn < 2; turn++) time += utc(fields) - utc(fieldsOf(time, zone));
  return new Date(time + extra);
}

function print(template: string, time: Date, zone: string): string {
  return template.replace(/%([-_^:0]?)(\d*)(.)/g, (whole, flag: string, width: string, letter: string) => {
    if (letter === 'N')
      return time
        .toISOString()
        .slice(-4, -1)
        .padEnd(9, '0')
        .slice(0, Number(width || 9));
    const text = internals.strftime(letter === 'q' ? '%m' : `%${letter}`, Math.floor(time.getTime() / 1000), zone);
    if (text === `%${letter}` || width) throw new Error(`${whole} is not supported here`);
    if (letter === 'q') return String(Math.ceil(Number(text) / 3));
    if (flag === '^' || flag === ':') return flag === '^' ? text.toUpperCase() : text.replace(/\d\d$/, ':$&');
    return text.replace(/^[0 ]+(?=.)/, (padding) =>
      flag ? { '-': '', _: ' ', 0: '0' }[flag]!.repeat(padding.length) : padding,
    );
  });
}

/** Prints in UTC, or in the zone that `TZ` names. It cannot set the clock. */
export const date = command('date', async (args, { fs, at, env }) => {
  const { operands, has, get } = parseOptions(
    args.map((arg) => arg.replace(/^(-u?I)$/, '$1d').replace(/^--iso-8601$/, '-Id')),
    'u utc universal, d date=, r reference=, I iso-8601=, R rfc-email rfc-2822, rfc-3339=',
  );
  const zone = (!has('u') && env.get('TZ')?.replace(/^UTC0$/, '')) || 'UTC';
  // This throws for a zone that the browser does not know, where just-bash would take UTC.
  Intl.DateTimeFormat('en', { timeZone: zone });
  const time = has('r') ? (await fs.stat(at(get('r')!))).mtime : dateOf(get('d') ?? 'now', zone);
  if (Number.isNaN(time.getTime())) throw new Error(`the date '${get('d')}' is out of range`);
  const unit = get('I') ?? get('rfc-3339');
  const standard = ISO[unit?.[0] ?? '']?.replace('FT', has('I') ? 'FT' : 'F ');
  if (operands.length > 1 || /^(?!\+)/.test(operands[0] ?? '+') || (unit && !standard))
    throw new Error(`invalid argument '${operands.at(-1) ?? unit}'`);
  const usual = has('R') ? '%a, %d %b %Y %T %z' : '%a %b %e %T %Z %Y';
  return result(0, `${print(operands[0]?.slice(1) ?? standard ?? usual, time, zone)}\n`);
});
