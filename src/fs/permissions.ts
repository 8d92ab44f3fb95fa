import type { Permission } from '../protocol/config.js';
import { AgentError } from '../protocol/errors.js';
import type { FileInfo } from '../protocol/files.js';
import { readMany, type Backend, type Change, type Scanned } from './backend.js';
import { compileGlob } from './glob.js';
import { isWithin, normalize } from './path.js';

type Operation = 'read' | 'write';
/** What a rule does with an access: lets it pass, has the user approve it, or refuses it. */
export type Mode = 'allow' | 'ask' | 'deny';

/** A file that a call will read or write. A write to a directory removes all that is in it. */
export interface Access {
  operation: Operation;
  path: string;
  /** The call reads whatever it may beneath the path, and passes over the rest. */
  search?: true;
}

/** What the site's rules say of an access, or undefined where none matches. */
export interface Policy {
  (access: Access): Mode | undefined;
  /** Whether any rule asks before a read. */
  asksToRead: boolean;
  /** The paths of the rule that asks about an access, if one does. */
  askingRule: (access: Access) => string | undefined;
}

/**
 * The first rule that matches decides. Beneath the `caseless` directories, whose disk may ignore letter case,
 * rules that restrict ignore it too.
 */
export function compilePolicy(rules: Permission[], caseless: string[]): Policy {
  const compiled = rules.map(({ operations, paths, mode = 'allow' }) => {
    const covering = paths.map((path) => `${normalize(path, '/').replace(/\/$/, '')}/**`);
    const compile = (patterns: string[]) => {
      const tests = patterns.map(compileGlob);
      return (path: string) => tests.some((test) => test(path));
    };
    return {
      operations,
      paths,
      mode,
      exact: compile(covering),
      folded: compile(covering.map((path) => path.toLowerCase())),
    };
  });
  const find = ({ operation, path }: Access) => {
    const folded = caseless.some((directory) => isWithin(path, directory)) && path.toLowerCase();
    return compiled.find(
      (rule) =>
        rule.operations.includes(operation) &&
        (rule.exact(path) || (folded && rule.mode !== 'allow' && rule.folded(folded))),
    );
  };
  return Object.assign((access: Access) => find(access)?.mode, {
    askingRule: (access: Access) => (find(access)?.mode === 'ask' ? find(access)!.paths.join(', ') : undefined),
    asksToRead: rules.some(({ mode, operations }) => mode === 'ask' && operations.includes('read')),
  });
}

/** The stricter word of two policies. `inner` cannot waive a default prompt that `outer` leaves in place. */
export function narrow(outer: Policy, inner: Policy): Policy {
  const decide = (access: Access) => {
    const modes = [outer(access), inner(access)];
    return modes.includes('deny') ? 'deny' : modes.includes('ask') ? 'ask' : modes[0];
  };
  return Object.assign(decide, {
    asksToRead: outer.asksToRead || inner.asksToRead,
    askingRule: (access: Access) => outer.askingRule(access) ?? inner.askingRule(access),
  });
}

/** Each access that `access` implies. Removing a directory writes every file in it, hidden ones too. */
export async function expand(files: Backend, access: Access): Promise<Access[]> {
  const { operation, path, search } = access;
  if (operation === 'read' && !search) return [access];
  return [access, ...(await files.list(path, true)).map(({ path }) => ({ operation, path }))];
}

/** Names only the path that was asked for, which the agent knows already. */
export function denied({ operation, path }: Access): AgentError {
  return new AgentError(
    'permission_denied',
    `Permission denied: the site does not let you ${operation === 'read' ? 'read' : 'change'} ${path}, or something in it. Do not look for another way.`,
  );
}

/**
 * The agent's view of `files`: every access by a tool or a script passes through here.
 * What `modeOf` denies is hidden. What it says to ask about is listed, but is opened or changed only if `ask` agrees.
 */
export function guard(
  files: Backend,
  modeOf: (access: Access) => Mode,
  ask: (accesses: Access[]) => Promise<boolean>,
): Backend {
  const reading = (path: string) => modeOf({ operation: 'read', path });

  /** A directory shows if anything in it does. */
  async function shows({ path, type }: FileInfo): Promise<boolean> {
    if (reading(path) !== 'deny') return true;
    return type === 'directory' && (await files.list(path, true)).some((file) => reading(file.path) !== 'deny');
  }

  async function check(wanted: { named: Access; implied: Access[] }[]): Promise<void> {
    const refused = wanted.find(({ implied }) => implied.some((access) => modeOf(access) === 'deny'));
    if (refused) throw denied(refused.named);
    const asking = wanted.flatMap(({ implied }) => implied).filter((access) => modeOf(access) === 'ask');
    if (asking.length && !(await ask(asking))) throw denied(asking[0]!);
  }

  async function checkChanges(changes: Change[]): Promise<void> {
    const wanted = changes.map(async ({ path, data }) => {
      const named: Access = { operation: 'write', path };
      return { named, implied: data ? [named] : await expand(files, named) };
    });
    await check(await Promise.all(wanted));
  }

  async function* visible(batches: AsyncIterable<Scanned[]>): AsyncIterable<Scanned[]> {
    for await (const batch of batches) {
      yield batch.flatMap((file) => {
        const mode = reading(file.path);
        return mode === 'deny' ? [] : mode === 'ask' ? { ...file, data: undefined } : file;
      });
    }
  }

  return {
    async stat(path) {
      const info = await files.stat(path);
      return info && (await shows(info)) ? info : undefined;
    },
    async list(path, deep) {
      const found = await files.list(path, deep);
      const shown = await Promise.all(found.map(shows));
      return found.filter((_, index) => shown[index]);
    },
    async read(path) {
      const named: Access = { operation: 'read', path };
      await check([{ named, implied: [named] }]);
      return files.read(path);
    },
    open: async (path) => (reading(path) === 'allow' ? files.open?.(path) : undefined),
    readMany: (listed) =>
      readMany(
        files,
        listed.filter(({ path }) => reading(path) === 'allow'),
      ),
    scan(path) {
      const batches = files.scan?.(path);
      return batches && visible(batches);
    },
    async review(changes) {
      await checkChanges(changes);
      return (await files.review?.(changes)) ?? [];
    },
    async write(changes, alongside) {
      await checkChanges(changes);
      await files.write(changes, alongside);
    },
  };
}
