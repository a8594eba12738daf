import { type Command, Option } from 'commander'
import { POLICY_FILE } from '../../config/load.js'
import { scaffold } from '../scaffold.js'

const NAME = 'lower-case letters, digits and hyphens'

export function addNewStrategy(program: Command): void {
  program
    .command('new-strategy')
    .description(`write a working strategy and its test, and add it to ${POLICY_FILE}`)
    .argument('<name>', NAME)
    .addOption(new Option('--phase <phase>', 'when it runs').choices(['entry', 'history', 'anchors']).default('entry'))
    .action((name: string, { phase }: { phase: string }) => scaffold('strategy', name, phase))
}

export function addNewSink(program: Command): void {
  program
    .command('new-sink')
    .description(`write a working sink and its test, and add it to ${POLICY_FILE}`)
    .argument('<name>', NAME)
    .action((name: string) => scaffold('sink', name, 'sink'))
}
