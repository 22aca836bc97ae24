import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { AccessGuard } from '../access/access-guard';
import { type Grant, grantSchema, type SignOn, type Tokens, tokensSchema } from '../access/sign-on';
import { Route, ValidBody } from '../http/endpoint';
import { Refusal } from '../http/problem';

const addressesSchema = z.object({ signIn: z.url(), signOut: z.url().optional() });

/** The console's half of OpenID Connect's code flow. A program gets its token from the provider itself. */
@Controller()
export class SignOnController {
  constructor(private readonly guard: AccessGuard) {}

  @Route({
    method: 'GET',
    path: '/v1/sign-on',
    access: 'public',
    summary: "The sign-on provider's pages for signing in and out",
    response: addressesSchema,
  })
  signOnAddresses(): Promise<z.infer<typeof addressesSchema>> {
    return this.signOn().addresses();
  }

  @Route({
    method: 'POST',
    path: '/v1/sign-on/tokens',
    access: 'public',
    summary: "Exchange the provider's code, or a refresh token, for an access token",
    body: grantSchema,
    maxBodyBytes: 16_384,
    response: tokensSchema,
  })
  redeemGrant(@ValidBody() grant: Grant): Promise<Tokens> {
    return this.signOn().redeem(grant);
  }

  private signOn(): SignOn {
    const { signOn } = this.guard;
    if (!signOn?.servesConsole) throw new Refusal(404, 'Single sign-on is not set up for the console (oidc.clientId).');
    return signOn;
  }
}
