export { Athena } from "./client.js";
export {
  AthenaError,
  ConnectionError,
  type ErrorCode,
  FailedPreconditionError,
  InternalError,
  InvalidArgumentError,
  NotFoundError,
  PermissionDeniedError,
  RateLimitedError,
  ResourceExhaustedError,
  UnauthenticatedError,
  UnavailableError,
} from "./errors.js";
export * from "./generated.js";
export type { Payload } from "./http.js";
export { Memory } from "./memory.js";
export type * from "./types.js";
