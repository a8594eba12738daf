#!/usr/bin/env node
// A shell hook may run `compress` for every result, so it is bundled on its own, in few files.
await (process.argv[2] === 'compress' ? import('./quick/compress.js') : import('./command-list.js'))

export {}
