import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { reading } from './io.js'

const PASSED_OVER = new Set(['.git', 'node_modules'])

/** The path itself if it is a file, else the files below it, in order. Links to folders are not followed. */
export function filesAt(path: string): string[] {
  if (!reading(path, () => statSync(path)).isDirectory()) return [path]
  return reading(path, () => readdirSync(path, { withFileTypes: true }))
    .filter(entry => !PASSED_OVER.has(entry.name))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap(entry => {
      const inner = join(path, entry.name)
      if (entry.isDirectory()) return filesAt(inner)
      return statSync(inner, { throwIfNoEntry: false })?.isFile() ? [inner] : []
    })
}
