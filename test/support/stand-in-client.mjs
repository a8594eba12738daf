#!/usr/bin/env node
// Stands in for Codex or Claude Code where only the launch matters. It prints what it was given, and acts on `ACT`.
import { readFileSync } from 'node:fs'

const { ACT = '', ANTHROPIC_BASE_URL } = process.env
const args = process.argv.slice(2)
if (args[0] === 'debug') {
  console.log(JSON.stringify({ models: [{ slug: 'gpt', context_window: 100_000 }] }))
  process.exit()
}

const base =
  args
    .join(' ')
    .match(/(?<=base_url=")[^"]+/g)
    ?.at(-1) ?? ANTHROPIC_BASE_URL
const file = args.findLast(arg => arg.startsWith('--settings='))?.slice('--settings='.length)
const post = (path, body, headers = {}) =>
  fetch(base + path, { method: 'POST', headers, body: JSON.stringify(body) }).then(reply => reply.status)
const ask = (input = 'Hello.') => post('/responses', { model: 'gpt', input })

const answer = await new (async () => {}).constructor('ask', 'post', ACT)(ask, post)
console.log(JSON.stringify({ args, env: process.env, file, settings: file && JSON.parse(readFileSync(file)), answer }))
