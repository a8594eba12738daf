// A client's command line is read only as far as is needed to find its provider. All after `--` is its prompt.

const endOfOptions = (args: readonly string[]): number => (args.includes('--') ? args.indexOf('--') : args.length)

/** Each value of an option, in order, as `--name VALUE`, `--name=VALUE` or `-nVALUE`. */
export function valuesOf(args: readonly string[], ...names: string[]): string[] {
  const options = args.slice(0, endOfOptions(args))
  return options.flatMap((arg, index) => {
    if (names.includes(arg)) return options[index + 1] ?? []
    const name = names.find(each => arg.startsWith(each.startsWith('--') ? `${each}=` : each))
    return name ? arg.slice(name.length).replace(/^=/, '') : []
  })
}

/** The first of these options that is given. */
export function givenOf(args: readonly string[], ...names: string[]): string | undefined {
  const options = args.slice(0, endOfOptions(args))
  return names.find(name => options.some(arg => arg === name || arg.startsWith(`${name}=`)))
}

/** Puts options after the user's own, where they prevail. */
export function withLast(args: readonly string[], more: readonly string[]): string[] {
  return args.toSpliced(endOfOptions(args), 0, ...more)
}
