import { Refusal } from './refusal.js';

/** What one caller may use in each period. `Infinity` lifts a limit. */
export interface Budget {
  /** Input, cached and output tokens together. Default: 5,000,000. */
  tokens: number;
  /** Default: 1,000. */
  requests: number;
  /** Periods follow one another from 1970 on, so a day starts at midnight UTC. Default: a day. */
  periodMs: number;
}

/** Counters that all instances of a relay share. */
export interface BudgetStore {
  /**
   * Atomically adds `amount`, a whole number of either sign, to a counter that starts at 0, and gives the sum.
   * The counter may be forgotten after `expires`, in milliseconds since 1970.
   */
  add(key: string, amount: number, expires: number): number | Promise<number>;
}

const DAY_MS = 86_400_000;
/** A counter outlives its period by this long, for the replies that are still being written. */
const GRACE_MS = 3_600_000;

/** Fills in the defaults. Throws for a value that would limit nothing. */
export function toBudget({
  tokens = 5_000_000,
  requests = 1000,
  periodMs = DAY_MS,
  ...rest
}: Partial<Budget> = {}): Budget {
  if (!(tokens >= 0 && requests >= 0 && Number.isInteger(periodMs) && periodMs > 0) || Object.keys(rest).length)
    throw new TypeError('createRelay: a budget has only tokens, requests and periodMs, each a positive number.');
  return { tokens, requests, periodMs };
}

/** Counters in this process's memory. */
export function memoryStore(): BudgetStore {
  const byExpiry = new Map<number, Map<string, number>>();
  return {
    add(key, amount, expires) {
      if (!byExpiry.has(expires)) {
        for (const time of byExpiry.keys()) if (time < Date.now()) byExpiry.delete(time);
        byExpiry.set(expires, new Map());
      }
      const counters = byExpiry.get(expires)!;
      const sum = (counters.get(key) ?? 0) + amount;
      counters.set(key, sum);
      return sum;
    },
  };
}

/**
 * Admits a request that can use up to `hold` tokens, or throws a `Refusal`. Other requests count it at that until the
 * returned function charges what it used. So however many run at once, a caller passes the budget by one request at most.
 */
export async function admit(
  store: BudgetStore,
  caller: string,
  { tokens, requests, periodMs }: Budget,
  hold: number,
): Promise<(used: number) => Promise<void>> {
  const end = (Math.floor(Date.now() / periodMs) + 1) * periodMs;
  async function add(counter: 'held' | 'tokens' | 'requests', amount: number): Promise<number> {
    const sum = await store.add(`${counter}:${end}:${caller}`, amount, end + GRACE_MS);
    if (!Number.isFinite(sum)) throw new TypeError('createRelay: store.add must give the new sum as a number.');
    return sum;
  }
  const usedUp = (what: string) =>
    new Refusal(
      429,
      `You have used your ${what}. The budget is renewed at ${new Date(end).toISOString()}.`,
      { 'retry-after': String(Math.ceil((end - Date.now()) / 1000)), 'x-should-retry': 'false' },
      'budget_exceeded',
    );

  // A charge is added before its hold is let go, so reading in this order can miss neither.
  const othersHold = (await add('held', hold)) - hold;
  try {
    const spent = await add('tokens', 0);
    if (spent >= tokens) throw usedUp(`${tokens} tokens`);
    if (spent + othersHold >= tokens)
      throw new Refusal(429, 'Your requests that are under way may use up your budget.', { 'retry-after': '5' });
    if ((await add('requests', 1)) > requests) throw usedUp(`${requests} requests`);
  } catch (error) {
    await add('held', -hold);
    throw error;
  }
  return async (used) => {
    await add('tokens', used);
    await add('held', -hold);
  };
}
