import fc from 'fast-check';
import { oidcSettingsSchema } from '#platform/settings/oidc';
import { callerOf } from './claims';

const read = (claims, settings = {}) => callerOf({ sub: '7', ...claims }, oidcSettingsSchema.parse(settings));

describe("a token's claims", () => {
  it('give the roles that the site maps, from a nested claim or one named by a URL', () => {
    const roles = { read: ['ICU doctors'], admin: [] };
    const held = ['ICU doctors', 'admin'];
    expect(read({ realm: { roles: held } }, { rolesClaim: 'realm.roles', roles })).toEqual({
      name: 'sso:7',
      roles: ['read'],
    });
    const rolesClaim = 'https://hospital.example/roles';
    expect(read({ [rolesClaim]: 'submit', email: 'a@b' }, { rolesClaim })).toEqual({
      name: 'sso:a@b',
      roles: ['submit'],
    });
  });

  it.each([
    [{}, false, undefined],
    [{}, true, []],
    [{ wards: 'ICU 2' }, false, ['ICU 2']],
    [{ wards: ['MICU', '*'] }, true, undefined],
  ])('%j, where wards are required: %s, limit to %j', (claims, requireWards, wards) => {
    expect(read(claims, { requireWards }).wards).toEqual(wards);
  });

  it('limit the person whatever the wards claim holds, unless it holds *', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (wards) => {
        expect(read({ wards }).wards === undefined).toBe([wards].flat().includes('*'));
      }),
    );
  });
});
