/** A proposal broke its promise. The message says how, and quotes none of the text: it ends up in the event log. */
export class Rejection extends Error {
  override name = 'Rejection'
}

export function demand(condition: unknown, otherwise: string): asserts condition {
  if (!condition) throw new Rejection(otherwise)
}
