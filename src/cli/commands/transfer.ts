import { once } from 'node:events'
import { closeSync, createReadStream, openSync, statSync, writeFileSync } from 'node:fs'
import type { Command } from 'commander'
import { InputError } from '../../core/base/errors.js'
import { utf8LinesOf } from '../../files/lines.js'
import { sessionsCalled } from '../../hosts/proxy/caller.js'
import { openStorage } from '../../storage.js'
import { exportSessions, importSessions, type Moved } from '../../upkeep/bundle.js'
import { type PolicyFlags, withConfigFlags, withEngine } from '../engine.js'
import { reading, tell, writing } from '../io.js'

function report(verb: string, { sessions, problems }: Moved): void {
  for (const problem of problems) tell(problem)
  tell(`${verb} ${sessions.length} session(s)`)
  if (problems.length > 0) process.exitCode = 1
}

export function addExport(program: Command): void {
  withConfigFlags(program.command('export'))
    .description('write sessions, with the texts that they cite, as JSON Lines')
    .argument('[sessions...]', 'their ids (default: all)')
    .option('--out <file>', 'a new file that only you can read (default: standard output)')
    .action(async (named: string[], flags: PolicyFlags & { out?: string }) => {
      await withEngine(flags, async ({ runtime, home }) => {
        const [all, { out }] = [await runtime.store.sessions(), flags]
        const unknown = named.find(session => sessionsCalled(session, all).length === 0)
        if (unknown !== undefined) throw new InputError(`there is no session "${unknown}"`)
        const file = out === undefined ? undefined : writing(out, () => openSync(out, 'wx', 0o600))
        const write = async (line: string): Promise<void> => {
          if (file !== undefined) writeFileSync(file, line)
          else if (!process.stdout.write(line)) await once(process.stdout, 'drain')
        }
        const sessions = named.length > 0 ? named.flatMap(name => sessionsCalled(name, all)) : all.toReversed()
        const storage = await openStorage(runtime.policy, home)
        report('exported', await exportSessions(storage, sessions, write).finally(storage.release))
        if (file !== undefined) closeSync(file)
      })
    })
}

export function addImport(program: Command): void {
  withConfigFlags(program.command('import'))
    .description('add the sessions of an export to the store')
    .argument('[file]', 'the export (default: standard input)', '-')
    .action(async (file: string, flags: PolicyFlags) => {
      if (file !== '-' && reading(file, () => statSync(file)).isDirectory()) throw new InputError(`${file} is a folder`)
      await withEngine(flags, async ({ runtime, home, rebuild }) => {
        const storage = await openStorage(runtime.policy, home)
        const input =
          file === '-' ? process.stdin : createReadStream(file, { fd: reading(file, () => openSync(file, 'r')) })
        const moved = await importSessions(storage, utf8LinesOf(input, file === '-' ? 'the input' : file)).finally(
          storage.release,
        )
        for (const session of moved.sessions) await rebuild(session)
        report('imported', moved)
      })
    })
}
