import { markup } from '#evaluation';
import { typeset } from './typeset';

it("keeps a terminal report's emphasis, and escapes its text", () => {
  expect(markup`${typeset('\x1b[1m\x1b[31m<94%\x1b[39m\x1b[22m risk')}`.text).toContain(
    '<span class="bold red">&#60;94%</span><span class="bold "></span> risk',
  );
});
