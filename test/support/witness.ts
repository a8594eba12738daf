import { readFileSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { scratch } from './scratch.js'

/** A strategy's module that proposes nothing, and notes the program that it was asked in. */
export function witness() {
  const folder = scratch()
  const [module, note] = [join(folder, 'witness.mjs'), join(folder, 'note')]
  writeFileSync(
    module,
    `import { writeFileSync } from 'node:fs'
     export default { name: 'witness', phase: 'entry', priority: 999, propose: () => writeFileSync(${JSON.stringify(note)}, process.argv[1]) }`,
  )
  return { module, program: () => basename(readFileSync(note, 'utf8')) }
}
