import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { IssuerKeys } from './tokens';

const wording = { expired: 'expired', unsigned: 'unsigned', wrongClaim: (claim: string) => claim };

it("blames the token only where the issuer's keys could be read", async () => {
  const [own, other] = await Promise.all([generateKeyPair('ES256'), generateKeyPair('ES256')]);
  const published = {
    '/own': { keys: [await exportJWK(own.publicKey)] },
    '/other': { keys: [await exportJWK(other.publicKey)] },
    '/broken': { error: 'down for maintenance' },
  };
  const server = createServer(({ url }, response) => response.end(JSON.stringify(published[url])));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const token = await new SignJWT({ sub: 'nurse' }).setProtectedHeader({ alg: 'ES256' }).sign(own.privateKey);
  const verify = (path: string) =>
    new IssuerKeys(`http://127.0.0.1:${(server.address() as any).port}${path}`, {}).verify(token, {}, wording);
  try {
    expect([await verify('/own'), await verify('/other')]).toEqual([{ sub: 'nurse' }, 'unsigned']);
    await expect(verify('/broken')).rejects.toThrow('malformed');
  } finally {
    server.close().closeAllConnections();
  }
});
