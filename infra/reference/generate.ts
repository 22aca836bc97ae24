import { writeFileSync } from 'node:fs';
import { packageFile } from '#platform/package-files';
import { referencePages } from './pages';

void referencePages().then((pages) => {
  for (const [path, text] of pages) writeFileSync(packageFile(path), text);
});
