// make-secrets FOLDER HOST:PORT/DATABASE
// Makes the passwords of a compose installation on its first start, and leaves them alone on every later one.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const [folder, address] = process.argv.slice(2);
const database = address?.split('/')[1];
if (!folder || !database) throw new Error('Usage: make-secrets FOLDER HOST:PORT/DATABASE');

/** Each subfolder is a volume that only its readers mount. They run under different user ids, hence the open mode. */
function secret(name: string, value = randomBytes(24).toString('hex'), mode = 0o644): string {
  const file = join(folder as string, name);
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.new`, value, { mode });
    renameSync(`${file}.new`, file);
  }
  return readFileSync(file, 'utf8');
}

secret('postgres/owner-url', `postgres://${database}:${secret('postgres/owner-password')}@${address}`);
secret('services/database-url', `postgres://${database}_service:${secret('postgres/service-password')}@${address}`);
// Elasticsearch refuses a password file that others can read. Its user has the same id as ours.
secret('services/search-password', secret('search/password', undefined, 0o600));
secret('gateway/admin-key');
secret('grafana/admin-password');
