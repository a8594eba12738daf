import { join } from 'node:path'
import { InputError } from '../core/base/errors.js'
import type { Engine } from '../core/engine.js'
import { dshHome, isInside } from '../files/paths.js'
import { readAnchors } from './anchor-file.js'

export type ListScope = 'workspace' | 'default'

/** @throws InputError if the workspace's list is a link that leads out of the workspace. */
export function listPath(scope: ListScope, anchorsFile: string, workspace: string): string {
  if (anchorsFile) return anchorsFile
  if (scope === 'default') return join(dshHome(), 'anchors.md')
  const path = join(workspace, '.dsh-meow', 'anchors.md')
  if (!isInside(path, workspace))
    throw new InputError(`${path} leads out of the workspace; name such a list in "anchorsFile"`)
  return path
}

/** The anchors that apply now. A list that cannot be read is reported, and the other still counts. */
export function manualAnchors(
  { runtime, pipeline, workspace: own }: Engine,
  session: string,
  workspace: string = own,
): string[] {
  const anchors = (['workspace', 'default'] as const).flatMap(scope => {
    try {
      return readAnchors(listPath(scope, runtime.policy.anchorsFile, workspace))
    } catch (error) {
      pipeline.report(session, 'anchor list', error)
      return []
    }
  })
  return [...new Set(anchors)]
}
