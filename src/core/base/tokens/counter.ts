/** Counts the tokens of a text. */
export interface TokenCounter {
  /** The count, exact or estimated. */
  count(text: string): number
}

/** What a provider adds to each message for its role and delimiters. */
export const MESSAGE_TOKENS = 4
