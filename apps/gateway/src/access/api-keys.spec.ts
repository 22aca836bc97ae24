import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { scratchFolder } from '#test/data-folder';
import { keyState } from './api-keys';
import { ApiKeys } from './keys-file';

const open = (dataDir = scratchFolder(), gateway = {}) => new ApiKeys({ dataDir, gateway });

describe('API keys', () => {
  it('knows a key by its digest, in a file that only its owner can read', () => {
    const keys = open();
    const key = keys.create('Ward 4', ['submit', 'read', 'read']);
    expect(keys.identify(key)).toEqual({ name: 'Ward 4', roles: ['submit', 'read'] });
    expect(keys.identify(`${key}x`)).toBeUndefined();
    expect(keys.identify(keys.list()[0].sha256)).toBeUndefined();
    expect(readFileSync(keys.file, 'utf8')).not.toContain(key.slice(4));
    expect(statSync(keys.file).mode & 0o077).toBe(0);
  });

  it("sees another process's revocation, and stays in use without an active key", () => {
    const folder = scratchFolder();
    const [gateway, command] = [open(folder), open(folder)];
    const key = command.create('a', ['read']);
    expect(gateway.identify(key)).toBeDefined();
    command.revoke('a');
    expect(gateway.identify(key)).toBeUndefined();
    expect([gateway.inUse, gateway.anyActive]).toEqual([true, false]);
    expect(gateway.identify(command.create('a', ['admin']))?.roles).toEqual(['admin']);
  });

  it('lets a key lapse', () => {
    const keys = open();
    expect(keys.identify(keys.create('old', ['read'], new Date(Date.now() - 1)))).toBeUndefined();
    expect(keyState(keys.list()[0])).toBe('expired');
  });

  it('refuses a name that is taken, or that could pass for another actor, and leaves no lock behind', () => {
    const keys = open();
    keys.create('a', ['read']);
    expect(() => keys.create('a', ['read'])).toThrow('already named');
    for (const name of ['', '(local)', 'cli:root', 'a\nb'])
      expect(() => keys.create(name, ['read'])).toThrow("A key's name");
    expect(() => keys.revoke('b')).toThrow('No active key');
    expect(keys.identify(keys.create('Dr Müller', ['read']))?.name).toBe('Dr Müller');
  });

  it('reads a file that an editor saved, and never takes a damaged one for no keys', () => {
    const keys = open();
    const key = keys.create('a', ['read']);
    writeFileSync(keys.file, `\uFEFF${readFileSync(keys.file, 'utf8').replaceAll('\n', '\r\n')}`);
    expect(keys.identify(key)).toBeDefined();
    for (const text of ['', '{"format":2,"keys":[]}']) {
      writeFileSync(keys.file, text);
      expect(() => keys.inUse).toThrow(`The keys file ${keys.file} cannot be read`);
    }
  });
});
