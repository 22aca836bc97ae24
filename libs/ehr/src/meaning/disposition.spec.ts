import { dispositionOf } from './disposition';

it.each([
  ['Patient expired', true],
  ['Died in hospice', true],
  ['Hospice - Deceased', true],
  ['Funeral home', true],
  ['Hospice (home)', false],
  ['Home, not deceased', false],
  ['Other', undefined],
])('reads the disposition "%s" as died: %s', (name, died) => {
  expect(dispositionOf(['X9', name])).toBe(died);
});
