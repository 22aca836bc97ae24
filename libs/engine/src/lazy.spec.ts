import { withLazy } from './lazy';

it('works a lazy field out once, when it is first read', () => {
  const compute = jest.fn(() => ({ kind: 'chat' }));
  const step = withLazy({ key: 'opinion' }, 'request', compute);

  expect(step.key).toBe('opinion');
  expect(compute).not.toHaveBeenCalled();
  expect(step.request).toBe(step.request);
  expect(compute).toHaveBeenCalledTimes(1);
});

it('keeps a lazy field in a copy and in JSON, and each object its own', () => {
  const [one, other] = [1, 2].map((value) => withLazy({ key: 'a' }, 'data', () => value));

  expect({ ...one }).toEqual({ key: 'a', data: 1 });
  expect(JSON.parse(JSON.stringify(other))).toEqual({ key: 'a', data: 2 });
});
