import { cli } from './cli.js'
import { answer, output, step, user } from './sessions.js'
import { times } from './texts.js'

export const json = (args, options) => JSON.parse(cli([...args, '--json'], options).out)

/** With `reach`, each call names something from the result so many steps back. */
export function transcript(name, steps, reach = 0) {
  const told = n => `the ticket for ${name} number ${n} is waiting in the blue tray`
  const calls = times(steps, n =>
    step(
      'bash',
      { command: reach && n >= reach ? told(n - reach) : `report ${n}` },
      `${output(name + n, 20)}\n${told(n)}\n${output(name + n, 10)}`,
    ),
  )
  return JSON.stringify([user('Go.'), ...calls.flat(), answer('Done.')])
}
export const sessions = reachOf =>
  Object.fromEntries(times(6, n => [`past/${n}.json`, transcript('abcdef'[n], 30 - n, reachOf(n))]))
