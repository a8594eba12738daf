// A PostgreSQL server of its own, on loopback, for the tests and the benchmarks.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** Debian keeps the server's programs off the PATH. */
function program(name) {
  const versions = existsSync('/usr/lib/postgresql') ? readdirSync('/usr/lib/postgresql').sort((a, b) => b - a) : []
  return versions.map(version => `/usr/lib/postgresql/${version}/bin/${name}`).find(existsSync) ?? name
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

export async function startPostgres() {
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'density-pg-')), await freePort()]
  // The server refuses to run as root.
  const idOf = flag => Number(execFileSync('id', [flag, 'nobody']))
  const user = process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : {}
  if (user.uid) chownSync(folder, user.uid, user.gid)
  const run = (name, ...args) => execFileSync(program(name), args, { ...user, cwd: folder, stdio: 'pipe' })
  const control = (...args) => run('pg_ctl', '-D', 'data', '-l', 'log', '--wait', ...args)
  run('initdb', '-D', 'data', '-U', 'density', '--auth', 'trust', '--encoding', 'UTF8', '--locale', 'C', '--no-sync')
  let databases = 0
  const server = {
    start: () => control('-o', `-p ${port} -k ${folder} -h 127.0.0.1`, 'start'),
    stop: () => control('-m', 'immediate', 'stop'),
    /** Starts again with TLS, under a certificate of its own making, and with these rules. Returns that certificate's path. */
    restartWithTls(rules) {
      const sign = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=elsewhere'.split(' ')
      run('openssl', 'req', ...sign, '-keyout', 'data/server.key', '-out', 'data/server.crt')
      appendFileSync(join(folder, 'data/postgresql.conf'), 'ssl = on\n')
      writeFileSync(join(folder, 'data/pg_hba.conf'), rules)
      server.stop()
      server.start()
      return join(folder, 'data/server.crt')
    },
    remove() {
      if (existsSync(join(folder, 'data/postmaster.pid'))) server.stop()
      rmSync(folder, { recursive: true, force: true })
    },
    /** Returns the URL of a new, empty database. */
    createDatabase() {
      run('createdb', '-h', '127.0.0.1', '-p', String(port), '-U', 'density', `d${++databases}`)
      return `postgres://density@127.0.0.1:${port}/d${databases}`
    },
  }
  server.start()
  return server
}
