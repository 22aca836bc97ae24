import { z } from 'zod';

const name = z.string().min(1);
const granting = (role: string): z.ZodDefault<z.ZodArray<z.ZodString>> => z.array(name).default([role]);

export const oidcSettingsSchema = z.strictObject({
  issuer: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('The OpenID Connect provider, exactly as its tokens name it. It turns single sign-on on.'),
  audience: name.optional().describe('What an access token must name in `aud`.'),
  clientId: name
    .optional()
    .describe("The console's client at the provider. Without it, only the API takes the provider's tokens."),
  clientSecret: name
    .optional()
    .describe('Only for a provider that does not allow a public client. It never reaches the browser.'),
  scopes: z
    .array(name)
    .default(['openid', 'profile'])
    .describe('What the console asks for. With `offline_access`, many providers let it renew its token unseen.'),
  nameClaims: z
    .array(name)
    .min(1)
    .default(['preferred_username', 'upn', 'email', 'sub'])
    .describe('The first of these claims that a token has names the person.'),
  rolesClaim: name
    .default('roles')
    .describe(
      "The claim that lists the person's roles or groups. Dots lead into an object, as in `realm_access.roles`.",
    ),
  roles: z
    .strictObject({
      read: granting('read').describe('The values of that claim which give the role `read`.'),
      submit: granting('submit').describe('Those which give `submit`.'),
      admin: granting('admin').describe('Those which give `admin`.'),
    })
    .prefault({}),
  wardsClaim: name.default('wards').describe('The claim that limits a person to wards. The value `*` stands for all.'),
  requireWards: z
    .boolean()
    .default(false)
    .describe('Whether a token without that claim sees no ward. Otherwise it sees all.'),
});

export type OidcSettings = z.infer<typeof oidcSettingsSchema>;
