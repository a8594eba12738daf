/** The JSON Schema of one option. It must give a default. */
export interface OptionSchema<Value = unknown> {
  /** The value when the policy gives none. */
  readonly default: Value
  /** What the option does, for editors and the reference. */
  readonly description: string
  /** Other values worth trying. `density-guard tune` searches among them. */
  readonly examples?: readonly Value[]
  /** Any other JSON Schema keyword, such as `type`, `enum` or `minimum`. Without `type`, the default's type is demanded. */
  readonly [keyword: string]: unknown
}

/** A schema for each option, by name. */
export type OptionSchemas = Readonly<Record<string, OptionSchema>>

/** The type of a value that fits a schema: by its `enum`, its `type`, or else its default. */
export type OptionValue<Schema> = Schema extends { readonly enum: readonly (infer Choice)[] }
  ? Choice
  : Schema extends { readonly items: infer Item }
    ? readonly OptionValue<Item>[]
    : Schema extends { readonly type: 'string' } | { readonly default: string }
      ? string
      : Schema extends { readonly type: 'number' | 'integer' } | { readonly default: number }
        ? number
        : Schema extends { readonly type: 'boolean' } | { readonly default: boolean }
          ? boolean
          : Schema extends { readonly default: readonly (infer Item)[] }
            ? readonly OptionValue<{ default: Item }>[]
            : unknown

/** The options that some schemas describe. */
export type OptionsOf<Schemas> = { readonly [Name in keyof Schemas]: OptionValue<Schemas[Name]> }

export function defaultsOf(schemas: OptionSchemas = {}): Record<string, unknown> {
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, schema.default]))
}

/** The schema of an option that is a whole number. */
export function wholeNumber(value: number, description: string, minimum = 0): OptionSchema<number> {
  return { type: 'integer', minimum, default: value, description }
}

export function yesOrNo(value: boolean, description: string): OptionSchema<boolean> {
  return { type: 'boolean', default: value, description }
}

/** The schema of an option that is one of some words. The first is the default. */
export function oneOf<const Word extends string>(
  words: readonly [Word, ...Word[]],
  description: string,
): OptionSchema<Word> & { readonly enum: readonly Word[] } {
  return { type: 'string', enum: words, default: words[0], description }
}

/** An option with the values that `tune` tries. */
export function tunable<Value>(schema: OptionSchema<Value>, ...examples: Value[]): OptionSchema<Value> {
  return { ...schema, examples }
}
