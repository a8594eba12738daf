import { defineStrategy } from 'density-guard'
import { mayPrune } from 'density-guard/kit'

// Of a tool whose every answer outdates the last, keeps only the newest. The core archives the others behind stubs.
export default defineStrategy({
  name: 'my-strategy',
  phase: 'history',
  priority: 100, // after the pruner, whose plan it adds to
  options: {
    tool: { type: 'string', default: 'browser_snapshot', description: 'The tool whose old results go.' },
  },
  refine(input, { options }) {
    const { entries, plan } = input
    const outdated = [...entries.keys()]
      .filter(index => entries[index].call?.tool === options.tool)
      .slice(0, -1)
      .filter(index => mayPrune(input, index))
    if (outdated.length === 0) return undefined
    const stub = index => ({ form: 'stub', index, preview: '', keepLast: 1, reason: 'a newer one came' })
    return [...plan, ...outdated.map(stub)]
  },
})
