import { useState } from 'react'

/** A choice that this browser keeps. One that forbids storage keeps it until the page is left. */
export function useStored(name: string): [Record<string, string>, (key: string, value: string) => void] {
  const item = `density-guard.${name}`
  const [values, setValues] = useState<Record<string, string>>(() => {
    try {
      return { ...JSON.parse(localStorage.getItem(item) ?? '{}') }
    } catch {
      return {}
    }
  })
  const set = (key: string, value: string): void => {
    const next = { ...values, [key]: value }
    setValues(next)
    try {
      localStorage.setItem(item, JSON.stringify(next))
    } catch {
      // It holds for this page.
    }
  }
  return [values, set]
}
