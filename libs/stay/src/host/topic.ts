export const OBSERVATIONS_TOPIC = 'observations';
