export type ErrorCode =
  | "INVALID_ARGUMENT"
  | "UNAUTHENTICATED"
  | "PERMISSION_DENIED"
  | "NOT_FOUND"
  | "FAILED_PRECONDITION"
  | "RESOURCE_EXHAUSTED"
  | "UNAVAILABLE"
  | "INTERNAL";

export abstract class AthenaError extends Error {
  abstract readonly code: ErrorCode;
}

export class InvalidArgumentError extends AthenaError {
  override name = "InvalidArgumentError";
  readonly code = "INVALID_ARGUMENT";
}

export class UnauthenticatedError extends AthenaError {
  override name = "UnauthenticatedError";
  readonly code = "UNAUTHENTICATED";
}

export class PermissionDeniedError extends AthenaError {
  override name = "PermissionDeniedError";
  readonly code = "PERMISSION_DENIED";
}

export class NotFoundError extends AthenaError {
  override name = "NotFoundError";
  readonly code = "NOT_FOUND";
}

export class FailedPreconditionError extends AthenaError {
  override name = "FailedPreconditionError";
  readonly code = "FAILED_PRECONDITION";
}

export class ResourceExhaustedError extends AthenaError {
  override name = "ResourceExhaustedError";
  readonly code = "RESOURCE_EXHAUSTED";
}

/** Unlike the other limits, this one passes if the caller waits. */
export class RateLimitedError extends ResourceExhaustedError {
  override name = "RateLimitedError";
}

export class UnavailableError extends AthenaError {
  override name = "UnavailableError";
  readonly code = "UNAVAILABLE";
}

/** No answer came. */
export class ConnectionError extends UnavailableError {
  override name = "ConnectionError";

  /** `unsent` is true only where the request can't have reached the server. */
  constructor(
    message: string,
    readonly unsent = false,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export class InternalError extends AthenaError {
  override name = "InternalError";
  readonly code = "INTERNAL";
}

export interface WireError {
  message: string;
  extensions?: Record<string, unknown>;
}

type Kind = new (message: string) => AthenaError;

const KINDS: [ErrorCode, status: number[], Kind][] = [
  ["INVALID_ARGUMENT", [400], InvalidArgumentError],
  ["UNAUTHENTICATED", [401], UnauthenticatedError],
  ["PERMISSION_DENIED", [403], PermissionDeniedError],
  ["NOT_FOUND", [404], NotFoundError],
  ["FAILED_PRECONDITION", [412], FailedPreconditionError],
  ["RESOURCE_EXHAUSTED", [413], ResourceExhaustedError],
  ["UNAVAILABLE", [502, 503, 504], UnavailableError],
];

export function fromWire({ message, extensions }: WireError): AthenaError {
  const kind = KINDS.find(([code]) => code === extensions?.code)?.[2] ?? InternalError;
  const limited = kind === ResourceExhaustedError && extensions?.retryable === true;
  return limited ? new RateLimitedError(message) : new kind(message);
}

/** For an answer that isn't Athena's, such as a proxy's error page. */
export function fromStatus({ status, url }: Response): AthenaError {
  const kind = KINDS.find(([, statuses]) => statuses.includes(status))?.[2] ?? InternalError;
  const message = `${url} answered HTTP ${status}, but not as Athena does`;
  return status === 429 ? new RateLimitedError(message) : new kind(message);
}

export function isPassing(error: unknown): boolean {
  return error instanceof UnavailableError || error instanceof RateLimitedError;
}
