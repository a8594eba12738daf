#!/usr/bin/env node
import { runBundle } from './cached-bundle.js'

// An agent waits for these commands to start, so each has a bundle of its own, compiled ahead, and without the help.
const AHEAD = ['compress', 'claude-code-hook']

async function main(name = ''): Promise<void> {
  const bundle = AHEAD.includes(name) ? runBundle(new URL(`${name}.cjs`, import.meta.url)) : {}
  if (!(await (bundle as { finished?: Promise<boolean> }).finished)) await import('./command-list.js')
}

void main(process.argv[2])
