const SPACE = /(?:[ \t\r]|\\\r?\n|#.*)*/y;
const TOKEN =
  /"(?:\\[^]|[^"\\\n])*"|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[A-Za-z_]\w*|\*\*=?|&&|\|\||\+\+|--|>>|!~|[-+*/%^<>=!]=|[^]|$/y;
const PATTERN = /\/((?:\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\n])*\]|[^/\n])*)\//y;

/** Reads an awk program a token at a time. The token at its end is empty. */
export class Tokens {
  readonly #source: string;
  #start = 0;
  current = '';

  constructor(source: string) {
    this.#source = source;
    this.#seek(0);
  }

  #match(expression: RegExp, at: number) {
    expression.lastIndex = at;
    return expression.exec(this.#source);
  }

  #seek(at: number): void {
    this.#start = at + this.#match(SPACE, at)![0].length;
    this.current = this.#match(TOKEN, this.#start)![0];
  }

  /** Whether a bracket follows the current token with no space between, as in a call. */
  get isCall(): boolean {
    return this.#source[this.#start + this.current.length] === '(';
  }

  /** Gives the current token and moves on, past the line breaks that may follow it. */
  take(): string {
    const token = this.current;
    this.#seek(this.#start + token.length);
    if (['{', ',', '&&', '||', '?', ':', 'do', 'else'].includes(token)) this.skip('\n');
    return token;
  }

  /** Takes the current token if it is one of these. */
  accept(...tokens: string[]): string | undefined {
    return tokens.includes(this.current) ? this.take() : undefined;
  }

  skip(...tokens: string[]): void {
    while (this.accept(...tokens));
  }

  expect(token: string): void {
    if (!this.accept(token)) throw this.error();
  }

  /** Takes what `pattern` matches from the current token on, if it does. */
  acceptText(pattern: RegExp): RegExpExecArray | null {
    const found = this.#match(pattern, this.#start);
    if (found) this.#seek(this.#start + found[0].length);
    return found;
  }

  /** Takes a `/pattern/`, and gives what is between the slashes. */
  takePattern(): string {
    const found = this.acceptText(PATTERN);
    if (!found) throw this.error();
    return found[1]!;
  }

  error(what = `syntax error at ${this.current.trim() || 'the end of the line'}`): Error {
    return new Error(`line ${this.#source.slice(0, this.#start).split('\n').length}: ${what}`);
  }
}
