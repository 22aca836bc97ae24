import { z } from 'zod';

const name = z.string().min(1);
const granting = (role: string): z.ZodDefault<z.ZodArray<z.ZodString>> => z.array(name).default([role]);

export const oidcSettingsSchema = z.strictObject({
  /** The OpenID Connect provider, exactly as its tokens name it. It turns single sign-on on. */
  issuer: z.url({ protocol: /^https?$/ }).optional(),
  /** What an access token must name in `aud`. */
  audience: name.optional(),
  /** The console's client at the provider. Without it, only the API takes the provider's tokens. */
  clientId: name.optional(),
  /** Only for a provider that does not allow a public client. It never reaches the browser. */
  clientSecret: name.optional(),
  /** What the console asks for. With `offline_access`, many providers let it renew its token unseen. */
  scopes: z.array(name).default(['openid', 'profile']),
  /** The first of these claims that a token has names the person. */
  nameClaims: z.array(name).min(1).default(['preferred_username', 'upn', 'email', 'sub']),
  /** The claim that lists the person's roles or groups. Dots lead into an object, as in `realm_access.roles`. */
  rolesClaim: name.default('roles'),
  roles: z
    .strictObject({
      /** The values of that claim which give the role `read`. */
      read: granting('read'),
      /** Those which give `submit`. */
      submit: granting('submit'),
      /** Those which give `admin`. */
      admin: granting('admin'),
    })
    .prefault({}),
  /** The claim that limits a person to wards. The value `*` stands for all. */
  wardsClaim: name.default('wards'),
  /** Whether a token without that claim sees no ward. Otherwise it sees all. */
  requireWards: z.boolean().default(false),
});

export type OidcSettings = z.infer<typeof oidcSettingsSchema>;
