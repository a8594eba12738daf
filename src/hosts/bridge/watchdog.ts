import { Worker } from 'node:worker_threads'

const WATCH = `
  const parent = require('node:worker_threads').workerData
  const isAlive = () => {
    try { return process.kill(parent, 0) && process.ppid === parent } catch (error) { return error.code === 'EPERM' }
  }
  // The delay lets a process that is not stuck finish its writes.
  setInterval(() => isAlive() || setTimeout(() => process.kill(process.pid, 'SIGKILL'), 1500), 500)`

/** Ends this process soon after its parent. It is a thread, because a stuck strategy would never see the input end. */
export function dieWithParent(): void {
  new Worker(WATCH, { eval: true, workerData: process.ppid, execArgv: [] }).unref()
}
