import { defineStrategy } from 'density-guard'

const COLOURS = /\x1b\[[\d;]*m/g
const PROGRESS = /^\S.*?: (?:Refreshing state|Reading|Read complete|Still (?:reading|creating|modifying|destroying))\b/
const UNKNOWN_YET = /^\s+\+ \S+ += \(known after apply\)\s*$/

// `terraform plan` without its refresh lines, and without the attributes of new resources that have no value yet.
export default defineStrategy({
  name: 'terraform-plan',
  phase: 'entry',
  priority: 250,
  options: {
    keepUnknown: {
      type: 'boolean',
      default: false,
      description: 'Keep new attributes that are known only after apply.',
    },
  },
  propose({ lines }, { options }) {
    const plain = lines.map(line => line.replace(COLOURS, ''))
    if (!plain.some(line => /^(?:Plan: \d+ to |No changes\.|Planning failed\.)/.test(line))) return undefined
    const isNoise = line => PROGRESS.test(line) || (!options.keepUnknown && UNKNOWN_YET.test(line))
    const refreshed = plain.filter(line => PROGRESS.test(line) && line.includes('Refreshing state')).length
    const keep = [...plain.keys()].filter(index => !isNoise(plain[index]))
    return { kind: 'excerpt', keep, cleanups: ['colours'], statistics: `${refreshed} resources refreshed` }
  },
})
