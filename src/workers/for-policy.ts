import type { Policy } from '../core/contract/policy.js'
import type { Workers } from '../core/contract/workers.js'
import type { WorkerPool } from './pool.js'
import type { Job } from './protocol.js'

/** The pool, as decisions under one policy use it. `portable` holds the strategies that a worker can load for itself. */
export function workersFor(pool: WorkerPool, policy: Policy, portable: Job['strategies']): Workers {
  return {
    async run({ name: task }, input, { deadlineMs, strategies: names = [] }) {
      if (!names.every(name => portable.has(name))) return undefined
      const strategies = new Map(names.map(name => [name, portable.get(name)]))
      return (await pool.run({ task, input, policy, strategies }, deadlineMs)) as { output: never } | undefined
    },
  }
}
