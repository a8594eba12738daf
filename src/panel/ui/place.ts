// Where the reader is. It is kept in the URL's fragment, so that it survives a reload and the host's server never sees it.
import { useSyncExternalStore } from 'react'

const PREFIX = '#density?'

export type Place = Partial<
  Record<'session' | 'tab' | 'kind' | 'step' | 'decision' | 'list' | 'q' | 'page', string | undefined>
>

export const isOurs = (hash: string): boolean => hash.startsWith(PREFIX)

/** No place is the host's own page. */
export function hrefOf(place: Place | undefined): string {
  const entries = Object.entries(place ?? {}).flatMap(([key, value]) => (value ? [[key, value]] : []))
  return location.pathname + location.search + (place ? PREFIX + new URLSearchParams(entries) : '')
}

export function go(place: Place | undefined, how: 'pushState' | 'replaceState' = 'pushState'): void {
  history[how](history.state, '', hrefOf(place))
  window.dispatchEvent(new HashChangeEvent('hashchange'))
}

function watch(changed: () => void): () => void {
  window.addEventListener('hashchange', changed)
  return () => window.removeEventListener('hashchange', changed)
}

export const useHash = (): string => useSyncExternalStore(watch, () => location.hash)

export function usePlace(): Place {
  const hash = useHash()
  return isOurs(hash) ? Object.fromEntries(new URLSearchParams(hash.slice(PREFIX.length))) : {}
}

export const pageOf = ({ page = '' }: Place): number => (/^[1-9]\d{0,8}$/.test(page) ? Number(page) : 1)
