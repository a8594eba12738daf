const LOG = /^(.*[/\\]|)session(?:\.v(\d+))?\.jsonl(?:\.zstd)?$/

/** When DSH migrates a session it leaves the old log beside the new one, which holds all of it again. */
export function withoutMigrated(files: readonly string[]): string[] {
  const logs = files.map(file => {
    const [, folder, format = 0] = LOG.exec(file) ?? []
    return { file, folder, format: Number(format) }
  })
  const newest = new Map<string | undefined, number>()
  for (const { folder, format } of logs) newest.set(folder, Math.max(format, newest.get(folder) ?? 0))
  return logs.filter(({ folder, format }) => format === newest.get(folder)).map(({ file }) => file)
}
