import { NO_MAPPING, parseMapping } from './mapping';
import { isIcu } from './profile';

it('takes no ward for an ICU that only names one to set itself apart, unless the mapping says so', () => {
  const wards = ['MICU', 'Post-op ICU', 'Critical care', 'Non-ICU', 'NONICU', 'Post ICU ward', 'Non-critical care'];
  expect(wards.filter((ward) => isIcu(ward, NO_MAPPING))).toEqual(['MICU', 'Post-op ICU', 'Critical care']);
  expect(isIcu('Post ICU ward', parseMapping({ icu: ['Post ICU ward'] }))).toBe(true);
});
