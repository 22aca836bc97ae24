import { metricsPage } from './metrics';
import { routesPage } from './routes';
import { settingsPage } from './settings';

const NOTICE = '<!-- Written by `npm run reference`. Change the code, and not this page. -->';

/** The text of each generated page of the manual, by its path. */
export async function referencePages(): Promise<[path: string, text: string][]> {
  const pages = { settings: settingsPage(), routes: routesPage(), metrics: await metricsPage() };
  return Object.entries(pages).map(([name, text]) => [`docs/reference/${name}.md`, `${NOTICE}\n\n${text}\n`]);
}
