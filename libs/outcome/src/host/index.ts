import { registration } from './registration';

export const registrations = [registration];
