#!/usr/bin/env node
import { runBundle } from './cached-bundle.js'

// A shell hook may run `compress` for every result, so it has a bundle of its own, compiled ahead.
await (process.argv[2] === 'compress'
  ? runBundle(new URL('compress.cjs', import.meta.url))
  : import('./command-list.js'))
