import { useEffect, useRef, useState } from 'react'

export const POLL_MS = 2000

export interface Fetched<T> {
  readonly data: T | undefined
  readonly error: string | undefined
}

interface Options<T> {
  /** How long after an answer to ask again. Never, if absent. */
  readonly again?: (data: T) => number
  /** A new one asks again. */
  readonly stamp?: string
  /** The answer to the last query stays until that to the new one has come. */
  readonly keep?: boolean
}

async function answerOf<T>(path: string): Promise<T> {
  const response = await fetch(path)
  if (response.ok) return response.json()
  const body = (await response.json().catch(() => ({}))) as { error?: string }
  throw new Error(body.error ?? `HTTP ${response.status}`)
}

/** Fetches a route while the page is visible. After a failure it tries until it succeeds, and the last answer stays. */
export function useJson<T>(
  route: string,
  query: Record<string, string>,
  { again, stamp, keep }: Options<T>,
): Fetched<T> {
  const path = `/density/${route}?${new URLSearchParams(query)}`
  const [state, setState] = useState<Fetched<T> & { readonly path: string }>()
  const waitAfter = useRef(again)
  useEffect(() => {
    let [timer, stopped] = [0, false]
    const later = (ms: number | undefined): void => {
      if (ms !== undefined) timer = window.setTimeout(() => (document.hidden ? later(POLL_MS) : load()), ms)
    }
    const load = async (): Promise<void> => {
      try {
        const data = await answerOf<T>(path)
        if (stopped) return
        setState({ path, data, error: undefined })
        later(waitAfter.current?.(data))
      } catch (error) {
        if (stopped) return
        setState(last => ({ path, data: last?.path === path ? last.data : undefined, error: (error as Error).message }))
        later(POLL_MS)
      }
    }
    void load()
    return () => {
      stopped = true
      window.clearTimeout(timer)
    }
  }, [path, stamp])
  return state && (keep || state.path === path) ? state : { data: undefined, error: undefined }
}
