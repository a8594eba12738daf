import { defineStrategy } from 'density-guard'

// Leaves out lines of noise. The core copies the other lines, marks each gap and archives the original.
export default defineStrategy({
  name: 'my-strategy',
  phase: 'entry',
  priority: 250, // ahead of the built-in strategies
  options: {
    noise: { type: 'string', default: 'heartbeat', description: 'Lines that hold this text are left out.' },
  },
  propose({ lines, content }, { options }) {
    if (content !== 'log') return undefined
    const isNoise = line => line.includes(options.noise) && !/error|fail|warn/i.test(line)
    const keep = [...lines.keys()].filter(index => !isNoise(lines[index]))
    // Unless most of the log is noise, the next strategy will do better.
    return keep.length < lines.length / 2 ? { kind: 'excerpt', keep } : undefined
  },
})
