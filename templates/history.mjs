import { defineStrategy } from 'density-guard'

// Of a tool whose every answer outdates the last, keeps only the newest. The core archives the others behind stubs.
export default defineStrategy({
  name: 'my-strategy',
  phase: 'history',
  priority: 100, // after the pruner, whose plan it adds to
  options: {
    tool: { type: 'string', default: 'browser_snapshot', description: 'The tool whose old results go.' },
  },
  refine({ entries, plan }, { options }) {
    const isPlanned = index => plan.some(edit => edit.index === index || (edit.from <= index && index < edit.to))
    const mayGo = ({ status, locked, pointers }) => status === 'shown' && !locked && pointers.length === 0
    const outdated = [...entries.keys()]
      .filter(index => entries[index].call?.tool === options.tool)
      .slice(0, -1)
      .filter(index => mayGo(entries[index]) && !isPlanned(index))
    if (outdated.length === 0) return undefined
    return [...plan, ...outdated.map(index => ({ form: 'stub', index, preview: '', keepLast: 1 }))]
  },
})
