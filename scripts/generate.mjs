// Writes the files that are derived from the source. A test fails when they are out of date.
import { writeFileSync } from 'node:fs'
import { policySchema } from '../dist/lib/core/policy/schema.js'
import { BUILT_IN_STRATEGIES } from '../dist/lib/strategies/built-in.js'

writeFileSync('strategies.schema.json', `${JSON.stringify(policySchema(BUILT_IN_STRATEGIES), null, 2)}\n`)
