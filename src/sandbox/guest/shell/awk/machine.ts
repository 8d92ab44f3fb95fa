import { fromPosix, literal } from '../patterns.js';
import { Channels, type Reader } from './channels.js';
import { charactersOf, format, fromInput, isTrue, slice, toNumber, toString, unescape } from './values.js';
import type { Table, Value } from './values.js';

type Pattern = RegExp | Value;
type Change = (old: Value) => Value;

const MOST_PATTERNS = 1000;
const isIndex = (key: string) => /^(0|[1-9]\d*)$/.test(key);
const tableOf = (items: string[], first: number): Table =>
  new Map(items.map((item, at) => [String(at + first), fromInput(item)]));

/** The state of a running awk program, and all that its compiled code calls. */
export class Machine extends Channels {
  readonly globals: Record<string, Value> = Object.create(null);
  readonly number = toNumber;
  readonly isTrue = isTrue;
  readonly fromInput = fromInput;
  code = 0;
  readonly #patterns = new Map<string, RegExp>();
  #record = '';
  /** `FS` as it was when the record was set. */
  #separator: Value = ' ';
  #fields?: Value[];
  #input?: Reader;
  #argument = 0;
  #seed = 0;
  #random = Math.random() * 2 ** 32;

  /** Sets the variables that a program starts with. */
  start(operands: string[], env: Record<string, string>): void {
    const ENVIRON = new Map(Object.entries(env).map(([name, value]) => [name, fromInput(value)]));
    const formats = { FS: ' ', OFS: ' ', RS: '\n', ORS: '\n', SUBSEP: '\x1c', CONVFMT: '%.6g', OFMT: '%.6g' };
    const counts = { NR: 0, FNR: 0, RSTART: 0, RLENGTH: -1, ARGC: operands.length + 1 };
    Object.assign(this.globals, formats, counts, { ENVIRON, ARGV: tableOf(['awk', ...operands], 0) });
    Object.defineProperty(this.globals, 'NF', {
      get: () => this.#split().length,
      set: (count: Value) => {
        this.#join(Array.from({ length: toNumber(count) }, (_, at) => this.#split()[at] ?? ''));
      },
    });
  }

  /** Carries out `name=value`. False if the text is not of that form. */
  assign(text: string): boolean {
    const [, name, value] = /^([A-Za-z_]\w*)=(.*)/s.exec(text) ?? [];
    if (name) this.globals[name] = fromInput(unescape(value!));
    return !!name;
  }

  text(value: Value): string {
    return toString(value, toString(this.globals.CONVFMT));
  }

  compare(left: Value, right: Value): number {
    const isText = typeof left === 'string' || typeof right === 'string';
    const [a, b] = isText ? [this.text(left), this.text(right)] : [toNumber(left), toNumber(right)];
    return a < b ? -1 : a > b ? 1 : 0;
  }

  divisor(number: number): number {
    if (!number) throw new Error('division by zero');
    return number;
  }

  get record(): string {
    return this.#record;
  }

  set record(text: string) {
    this.#record = text;
    this.#separator = this.globals.FS;
    this.#fields = undefined;
  }

  #pieces(text: string, separator: Pattern): string[] {
    if (!text) return [];
    if (!(separator instanceof RegExp)) {
      separator = this.text(separator);
      if (separator === ' ') return text.match(/[^ \t\n]+/g) ?? [];
      if (separator.length < 2) return separator ? text.split(separator) : Array.from(text);
    }
    const gaps = [...text.matchAll(this.pattern(separator))].filter(([gap]) => gap);
    const starts = [0, ...gaps.map((gap) => gap.index + gap[0].length)];
    return starts.map((start, at) => text.slice(start, gaps[at]?.index));
  }

  #split(): Value[] {
    if (this.#fields) return this.#fields;
    const rows = this.globals.RS === '' ? this.#record.split('\n') : undefined;
    const fields = rows?.flatMap((row) => this.#pieces(row, this.#separator));
    return (this.#fields = (fields ?? this.#pieces(this.#record, this.#separator)).map(fromInput));
  }

  #join(fields: Value[]): void {
    this.#fields = fields;
    this.#record = Array.from(fields, (field) => this.text(field)).join(this.text(this.globals.OFS));
  }

  field(index: number): Value {
    if (index < 0) throw new Error(`there is no field ${index}`);
    return index < 1 ? fromInput(this.#record) : (this.#split()[Math.trunc(index) - 1] ?? '');
  }

  updateField(index: number, change: Change): Value {
    const value = change(this.field(index));
    if (index < 1) this.record = this.text(value);
    else this.#join(Object.assign(this.#split(), { [Math.trunc(index) - 1]: value }));
    return value;
  }

  /** To mention an element is to create it. */
  element(table: Table, key: string): Value {
    if (!table.has(key)) table.set(key, undefined);
    return table.get(key);
  }

  updateElement(table: Table, key: string, change: Change): Value {
    return table.set(key, change(table.get(key))).get(key);
  }

  /** In the order of their making, or by number if all are whole numbers. */
  keys(table: Table): string[] {
    const keys = [...table.keys()];
    return keys.every(isIndex) ? keys.sort((a, b) => Number(a) - Number(b)) : keys;
  }

  pattern(given: Pattern): RegExp {
    if (given instanceof RegExp) return given;
    const source = this.text(given);
    if (!this.#patterns.has(source)) {
      if (this.#patterns.size > MOST_PATTERNS) this.#patterns.clear();
      const plain = source.replace(/\\([0-7]{1,3}|x[\da-fA-F]{1,2}|.)/gs, (escape) =>
        /^\\[\dxafnrtv]/.test(escape) ? literal(unescape(escape)) : escape.replace('\\y', '\\b'),
      );
      this.#patterns.set(source, new RegExp(fromPosix(plain, 'awk'), 'gsu'));
    }
    return this.#patterns.get(source)!;
  }

  matches(value: Value, pattern: Pattern): boolean {
    return this.text(value).search(this.pattern(pattern)) >= 0;
  }

  protected separator(): string | RegExp {
    const separator = this.text(this.globals.RS);
    return separator.length > 1 ? this.pattern(separator) : separator;
  }

  /** The next record of the file that is open. */
  read(): string | undefined {
    const record = this.#input?.(this.separator());
    if (record === undefined) return undefined;
    this.globals.NR = toNumber(this.globals.NR) + 1;
    this.globals.FNR = toNumber(this.globals.FNR) + 1;
    return record;
  }

  /** The first record of the next file that has one, or 0. */
  async readNextFile(): Promise<string | 0> {
    const { globals } = this;
    while (++this.#argument < toNumber(globals.ARGC) || !this.#input) {
      const name = this.text((globals.ARGV as Table).get(String(this.#argument)));
      if (this.assign(name) || (!name && this.#argument < toNumber(globals.ARGC))) continue;
      this.#input = await this.open(name || '-');
      Object.assign(globals, { FILENAME: name, FNR: 0 });
      const record = this.read();
      if (record !== undefined) return record;
    }
    return 0;
  }

  skipFile(): void {
    this.#input = () => undefined;
  }

  /** What `print` writes. */
  line(...values: Value[]): string {
    const { OFMT, OFS, ORS } = this.globals;
    const texts = values.map((value) => toString(value, toString(OFMT)));
    return (values.length ? texts.join(this.text(OFS)) : this.#record) + this.text(ORS);
  }

  sprintf(template: Value, ...values: Value[]): string {
    return format(this.text(template), values);
  }

  length(...given: Value[]): number {
    const value = given.length ? given[0] : this.#record;
    return value instanceof Map ? value.size : charactersOf(this.text(value)).length;
  }

  substr(value: Value, from: Value, ...count: Value[]): string {
    const start = Math.max(Math.trunc(toNumber(from)) - 1, 0);
    return slice(this.text(value), start, count.length ? start + Math.max(toNumber(count[0]), 0) : undefined);
  }

  index(value: Value, part: Value): number {
    const at = this.text(value).indexOf(this.text(part));
    return at < 0 ? 0 : this.length(this.text(value).slice(0, at)) + 1;
  }

  #fill(table: Table, items: string[], first: number): number {
    table.clear();
    for (const [key, value] of tableOf(items, first)) table.set(key, value);
    return items.length;
  }

  split(value: Value, table: Table, separator: Pattern = this.globals.FS): number {
    return this.#fill(table, this.#pieces(this.text(value), separator), 1);
  }

  match(value: Value, pattern: Pattern, groups?: Table): number {
    const [found] = this.text(value).matchAll(this.pattern(pattern));
    if (groups)
      this.#fill(
        groups,
        Array.from(found ?? [], (group?: string) => group ?? ''),
        0,
      );
    this.globals.RLENGTH = found ? this.length(found[0]) : -1;
    return (this.globals.RSTART = found ? this.length(found.input.slice(0, found.index)) + 1 : 0);
  }

  /** Replaces the match with this number or, with 0, each. */
  #replace(value: Value, pattern: Pattern, which: number, replacement: (found: RegExpExecArray) => string) {
    const text = this.text(value);
    let [changed, end, count] = ['', 0, 0];
    for (const found of text.matchAll(this.pattern(pattern))) {
      if ((count && !found[0] && found.index === end) || ++count < which) continue;
      changed += text.slice(end, found.index) + replacement(found);
      end = found.index + found[0].length;
      if (which) break;
    }
    return [count, changed + text.slice(end)] as const;
  }

  /** For `sub` and `gsub`: how many it replaced, and the new text. */
  substitute(value: Value, pattern: Pattern, template: Value, isGlobal: boolean) {
    return this.#replace(value, pattern, Number(!isGlobal), ([whole]) =>
      this.text(template).replace(/\\([\\&])|&/g, (_, escaped) => escaped ?? whole),
    );
  }

  gensub(pattern: Pattern, template: Value, how: Value, ...target: Value[]): string {
    const which = /^g/i.test(this.text(how)) ? 0 : toNumber(how) || 1;
    return this.#replace(target.length ? target[0] : this.#record, pattern, which, (found) =>
      this.text(template).replace(/\\([\\&])|\\(\d)|&/g, (_, escaped, group = 0) => escaped ?? found[group] ?? ''),
    )[1];
  }

  tolower(value: Value): string {
    return this.text(value).toLowerCase();
  }

  toupper(value: Value): string {
    return this.text(value).toUpperCase();
  }

  systime(): number {
    return Math.floor(Date.now() / 1000);
  }

  /** A counter, scrambled by MurmurHash3's finalizer, because `Math.random` takes no seed. */
  rand(): number {
    let bits = (this.#random = (this.#random + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  srand(seed: Value = this.systime()): number {
    const before = this.#seed;
    this.#random = this.#seed = toNumber(seed);
    return before;
  }
}
