/** Bounds on one tool result. Past them a host passes the text through and a command refuses. */
export const LIMITS = {
  resultChars: 64 * 1024 * 1024,
  jsonDepth: 200,
} as const
