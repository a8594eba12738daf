import { useEffect, useState } from 'react'

/** Fetches a route, and again every `everyMs` while the page is visible. The last good answer outlasts a failure. */
export function useJson<T>(
  path: string | undefined,
  everyMs?: number,
): { data: T | undefined; error: string | undefined } {
  const [state, setState] = useState<{ path?: string; data?: T | undefined; error?: string }>({})
  useEffect(() => {
    if (path === undefined) return undefined
    let [timer, stopped] = [0, false]
    const load = async (isFirst: boolean): Promise<void> => {
      try {
        const response = isFirst || !document.hidden ? await fetch(path) : undefined
        if (response && !response.ok) throw new Error(`HTTP ${response.status}`)
        const data = (await response?.json()) as T | undefined
        if (data && !stopped) setState({ path, data })
      } catch (error) {
        if (!stopped)
          setState(last => ({ path, data: last.path === path ? last.data : undefined, error: String(error) }))
      }
      if (everyMs && !stopped) timer = window.setTimeout(() => load(false), everyMs)
    }
    void load(true)
    return () => {
      stopped = true
      window.clearTimeout(timer)
    }
  }, [path, everyMs])
  return state.path === path ? { data: state.data, error: state.error } : { data: undefined, error: undefined }
}
