import { constants, copyFileSync, existsSync, readFileSync, realpathSync } from 'node:fs'
import type { Command } from 'commander'
import { writePrivately } from '../../files/private-files.js'
import { print, reading, writing } from '../io.js'

export function addRepairSession(program: Command): void {
  program
    .command('repair-session')
    .description('mend a DSH log whose messages lack ids, keeping a backup; stop DSH first')
    .argument('<file>', 'session.jsonl.zstd or session.jsonl')
    .action(async (file: string) => {
      const { repairLog } = await import('../../hosts/dsh/repair.js')
      const { repaired, mended } = repairLog(
        reading(file, () => readFileSync(file)),
        file,
      )
      if (mended === 0) return print('No message lacks an id. Nothing was changed.\n')
      let backup = `${file}.bak`
      for (let nth = 2; existsSync(backup); nth++) backup = `${file}.bak${nth}`
      writing(backup, () => copyFileSync(file, backup, constants.COPYFILE_EXCL))
      writing(file, () => writePrivately(realpathSync(file), repaired))
      print(`Mended ${mended} message(s). The log as it was is in ${backup}\n`)
    })
}
