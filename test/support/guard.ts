import { onTestFinished } from 'vitest'
import { createGuard } from '../../src/index.js'

/** A guard on `recommended` that keeps all in memory, unless the options say otherwise. */
export async function testGuard({ settings = {}, ...options } = {}) {
  const guard = await createGuard({
    configFile: false,
    storage: options.home ? 'files' : 'memory',
    settings: { extends: 'recommended', ...settings },
    ...options,
  })
  onTestFinished(() => guard.close())
  return guard
}

export async function compress(text, { tool, args, ...settings } = {}) {
  return (await testGuard({ settings })).session().compress({ text, tool, args })
}

export const markerIn = text => /#density-[0-9a-f]+/.exec(text)[0]

/** The rewrite without its marker and legend. */
export const bodyOf = text => text.split('\n').slice(2).join('\n')
