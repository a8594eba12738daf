/** A worker was stopped at its deadline, ran out of memory, or died. */
export class WorkerFault extends Error {
  override name = 'WorkerFault'
  /** The step that it was at, if it had named one. */
  readonly step: string | undefined
  readonly isLate: boolean

  constructor(message: string, step: string | undefined, isLate: boolean) {
    super(message)
    this.step = step
    this.isLate = isLate
  }
}

/** Work that a worker can do. Its input and its output are plain data. */
export interface Task<Input, Output, Tools = unknown> {
  readonly name: string
  run(input: Input, tools: Tools): Output | Promise<Output>
}

/** Where heavy work goes, so that it neither stalls nor kills the process that asks for it. */
export interface Workers {
  /**
   * Resolves with nothing where no worker is to be had, or where one would lack any of `strategies`. The caller then does
   * the work itself. Each step of the work has `deadlineMs`.
   *
   * @throws WorkerFault
   */
  run<Input, Output>(
    task: Task<Input, Output, never>,
    input: Input,
    terms: { readonly deadlineMs: number; readonly strategies?: readonly string[] },
  ): Promise<{ readonly output: Output } | undefined>
}
