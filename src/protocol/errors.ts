/** What went wrong, as a stable name. `docs/api.md` lists the cause and remedy of each. */
export type ErrorCode =
  | 'invalid_options'
  | 'invalid_input'
  | 'invalid_path'
  | 'invalid_output'
  | 'not_found'
  | 'permission_denied'
  | 'limit_exceeded'
  | 'authentication'
  | 'unreachable'
  | 'cors'
  | 'rate_limited'
  | 'overloaded'
  | 'bad_response'
  | 'request_rejected'
  | 'history_rejected'
  | 'context_overflow'
  | 'too_large'
  | 'worker_blocked'
  | 'worker_failed'
  | 'storage_unavailable'
  | 'storage_full'
  | 'newer_format'
  | 'thread_busy'
  | 'closed'
  | 'internal';

/** An error as plain data. */
export interface Failure {
  code: ErrorCode;
  message: string;
}

/** Every failure that deeptab reports. The message names the cause and the remedy. */
export class AgentError extends Error implements Failure {
  override readonly name = 'AgentError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  const message = (thrown as Partial<Error> | undefined)?.message;
  return typeof message === 'string' && message
    ? message
    : thrown && Object.getPrototypeOf(thrown) === Object.prototype
      ? JSON.stringify(thrown)
      : String(thrown);
}

/** Reads errors by name, because each lazily loaded chunk has its own copy of the class. */
export function toFailure(thrown: unknown): Failure {
  const error = thrown as Partial<AgentError> | undefined;
  return { code: (error?.name === 'AgentError' && error.code) || 'internal', message: messageOf(thrown) };
}
