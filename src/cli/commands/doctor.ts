import type { Command } from 'commander'
import type { Finding } from '../../hosts/setup/finding.js'
import { print, printJson } from '../io.js'

const SIGNS: Record<Finding['status'], string> = {
  ok: 'ok     ',
  note: 'note   ',
  warning: 'warning',
  problem: 'PROBLEM',
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check each installed host with a sample, and name the fix for what does not work')
    .option('--json', 'print the findings as JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const findings = await (await import('../../upkeep/doctor.js')).examine()
      const lines = ({ status, part, text, fix }: Finding): string =>
        `${SIGNS[status]} ${part}: ${text.replaceAll('\n', '\n        ')}\n${fix ? `        ${fix}\n` : ''}`
      if (json) printJson({ findings })
      else print(findings.map(lines).join(''))
      if (findings.some(({ status }) => status === 'problem')) process.exitCode = 1
    })
}
