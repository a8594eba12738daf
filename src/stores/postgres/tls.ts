/**
 * The URLs under which to try a server, in order, so that `sslmode` means what it does to `psql`. The driver alone takes
 * `prefer` and `require` for `verify-full`, and never falls back. A URL that sets `uselibpqcompat=false` asks for that.
 */
export function waysTo(url: string, env: NodeJS.ProcessEnv): [string, ...string[]] {
  const query = new URLSearchParams(/\?([^#]*)/.exec(url)?.[1])
  if (query.get('uselibpqcompat') === 'false') return [url]
  // Of a parameter that stands twice, the driver takes the last.
  const as = (mode: string): string => `${url}${url.includes('?') ? '&' : '?'}sslmode=${mode}&uselibpqcompat=true`
  switch (query.get('sslmode') ?? (query.has('ssl') ? undefined : env.PGSSLMODE)) {
    case 'allow':
      return [as('disable'), as('prefer')]
    case 'prefer':
      return [as('prefer'), as('disable')]
    case 'require':
      return [as('require')]
    case 'verify-ca':
      // Any public authority would vouch for an impostor too, so without one's own the name must be checked.
      return [as(query.has('sslrootcert') ? 'verify-ca' : 'verify-full')]
    default:
      return [url]
  }
}

/** The server has no TLS, or its rules let nobody in this way. */
export function isWrongWay(error: unknown): boolean {
  const { code, message } = error as NodeJS.ErrnoException
  return code === '28000' || /does not support SSL/.test(message)
}
