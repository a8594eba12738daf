import type { PoolClient } from 'pg'

/** Migration N is at index N - 1. One that was released is never edited. */
export const MIGRATIONS: readonly string[] = [
  // Events are text and originals are bytes, since jsonb would reorder keys and neither jsonb nor text takes NUL.
  `CREATE TABLE density_events (
     session text COLLATE "C" NOT NULL,
     version integer NOT NULL,
     events text NOT NULL,
     cites text[] NOT NULL,
     stored_at timestamptz NOT NULL DEFAULT clock_timestamp(),
     PRIMARY KEY (session, version));
   CREATE INDEX density_events_cites ON density_events USING gin (cites) WHERE cites <> '{}';
   CREATE TABLE density_archive (
     id text COLLATE "C" PRIMARY KEY,
     body bytea,
     used_at timestamptz NOT NULL DEFAULT now())`,
]

/** Any number that no other program locks. */
const LOCK = 7_343_001

async function versionOf(client: PoolClient): Promise<number> {
  const { rows } = await client.query("SELECT to_regclass('density_migrations') IS NOT NULL AS found")
  return rows[0].found
    ? (await client.query('SELECT coalesce(max(version), 0) AS version FROM density_migrations')).rows[0].version
    : 0
}

/** Brings the schema up to date in one transaction. A role that may not create tables works once that is done. */
export async function migrate(client: PoolClient, migrations: readonly string[] = MIGRATIONS): Promise<void> {
  const found = await versionOf(client)
  if (found > migrations.length)
    throw new Error(
      `the database has schema version ${found}, and this release knows ${migrations.length}; upgrade density-guard`,
    )
  if (found === migrations.length) return
  // After a failure the caller drops the connection, which rolls back and frees the lock.
  await client.query(`BEGIN; SELECT pg_advisory_xact_lock(${LOCK})`)
  await client.query(
    'CREATE TABLE IF NOT EXISTS density_migrations (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())',
  )
  for (let version = await versionOf(client); version < migrations.length; version++) {
    await client.query(migrations[version] as string)
    await client.query('INSERT INTO density_migrations (version) VALUES ($1)', [version + 1])
  }
  await client.query('COMMIT')
}
