// Writes the files that are derived from the source. A test fails when they are out of date.
import { writeFileSync } from 'node:fs'
import { generatedFiles } from './generated-files.mjs'

for (const [path, text] of Object.entries(await generatedFiles())) writeFileSync(path, text)
