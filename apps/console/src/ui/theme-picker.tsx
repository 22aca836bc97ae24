import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

const THEME_ITEM = 'consilium.theme';

export function ThemePicker(): VNode {
  const [theme, setTheme] = useState(localStorage.getItem(THEME_ITEM) ?? 'system');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem(THEME_ITEM, theme);
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme} onChange={({ currentTarget }) => setTheme(currentTarget.value)}>
      <option value="system">System theme</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}
