#!/usr/bin/env node
import { runBundle } from './cached-bundle.js'

const runAny = (): Promise<unknown> => import('./command-list.js')

// An agent waits for these commands to start, so each has a bundle of its own, compiled ahead, and without the help.
const [, , name = ''] = process.argv
await (['compress', 'claude-code-hook'].includes(name)
  ? runBundle(new URL(`${name}.cjs`, import.meta.url), runAny)
  : runAny())
