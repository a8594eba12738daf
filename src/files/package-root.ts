import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

/** A file that ships with the package. This code runs at different depths in the source, the library and the bundle. */
export function packageFile(name: string): string {
  let folder = dirname(fileURLToPath(import.meta.url))
  // The one in dist/bin only says that the command is CommonJS.
  const isRoot = (): boolean => !folder.endsWith(join('dist', 'bin')) && existsSync(join(folder, 'package.json'))
  while (!isRoot() && dirname(folder) !== folder) folder = dirname(folder)
  return join(folder, name)
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version
}
