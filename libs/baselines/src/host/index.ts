import { registration, trainingRegistration } from './registration';

export const registrations = [registration, trainingRegistration];
