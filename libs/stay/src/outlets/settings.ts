import { z } from 'zod';

export const URGENCIES = ['routine', 'soon', 'now'] as const;
export const BANDS = ['low', 'medium', 'high'] as const;

const address = z
  .url({ protocol: /^https?$/, abort: true })
  .refine((url) => !/^\w+:\/\/[^/?#]*@/.test(url), 'must hold no user name or password');
const text = z.string().min(1);

export const OUTLET_SETTINGS = {
  name: 'outlets',
  schema: z.strictObject({
    publicUrl: address
      .optional()
      .describe(
        "The gateway's address as others reach it, for links to the console and as the audience of EHR tokens.",
      ),
    oldAfterHours: z
      .number()
      .positive()
      .default(2)
      .describe('A result is called old when its newest value is older. A feed that still speaks gives it a day more.'),
    systems: z
      .record(z.string(), z.string().regex(/^(urn|https?):\S+$/, 'must be a URI'))
      .default({})
      .describe("The FHIR identifier system of each HL7 assigning authority, such as `NORTH: 'urn:oid:1.2.3'`."),
    timeoutSeconds: z.number().min(0.1).max(120).default(15).describe('For one attempt at a delivery.'),
  }),
};

export const WEBHOOK_SETTINGS = {
  name: 'webhook',
  schema: z.strictObject({
    url: address.optional().describe('Where each new current result and critical value is posted.'),
    secret: text.optional().describe('`whsec_` and a key in base64. During a rotation, both with a space between.'),
    fromUrgency: z
      .enum(URGENCIES)
      .optional()
      .describe('Only results of this urgency or more, or that meet `fromBand`.'),
    fromBand: z.enum(BANDS).optional().describe('Only results of this band or higher, or that meet `fromUrgency`.'),
  }),
};

export const FHIR_SETTINGS = {
  name: 'fhir',
  schema: z.strictObject({
    url: address.optional().describe('The base of the FHIR R4 server that is given a RiskAssessment for each case.'),
    token: z
      .string()
      .regex(/^[!-~]+$/, 'must be the token alone')
      .optional()
      .describe('A bearer token for that server.'),
    clientId: text.optional().describe('With `privateKey` and `tokenUrl`, tokens come by SMART backend services.'),
    privateKey: text.optional().describe('An RSA or P-384 key in PEM, which signs the request for a token.'),
    keyId: text.optional().describe('The `kid` under which the server knows that key.'),
    tokenUrl: address.optional().describe("The server's token endpoint."),
    scope: text.default('system/RiskAssessment.crus').describe('What the token is asked for.'),
    probability: z
      .enum(['percent', 'fraction'])
      .optional()
      .describe(
        'The scale of every RiskAssessment. Unset, `--format fhir` gives a fraction and all else a percentage.',
      ),
  }),
};

export const CDS_SETTINGS = {
  name: 'cds',
  schema: z.strictObject({
    issuer: text.optional().describe("The `iss` of the EHR's tokens, which then open the CDS Hooks routes."),
    jwksUrl: address.optional().describe("Where the EHR publishes its keys. A token's own `jku` is never fetched."),
  }),
};

export type WebhookSettings = z.infer<typeof WEBHOOK_SETTINGS.schema>;
export type FhirSettings = z.infer<typeof FHIR_SETTINGS.schema>;

/** `path` below a base, which may end in a slash or hold a query. */
export function below(base: string, path: string): URL {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/*$/, `/${path}`);
  return url;
}
