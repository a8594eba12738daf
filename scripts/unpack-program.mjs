import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

/** An asset of a Node single executable is a name, a 64-bit length and the bytes. The name also occurs in code. */
function asset(program, name) {
  for (let at = program.indexOf(name); at !== -1; at = program.indexOf(name, at + 1)) {
    const start = at + name.length + 8
    const length = Number(program.readBigUInt64LE(start - 8))
    if (length > 100_000 && length < program.length) return program.subarray(start, start + length)
  }
  throw new Error(`the program has no asset ${name}`)
}

/** Writes out the files that `pkg` packed into a program, and returns their names. */
export function unpackProgram(path, folder) {
  const program = readFileSync(path)
  const archive = asset(program, '__pkg_archive__')
  const { offsets } = JSON.parse(asset(program, '__pkg_manifest__'))
  for (const [name, [at, length]] of Object.entries(offsets)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), archive.subarray(at, at + length))
  }
  return Object.keys(offsets)
}
