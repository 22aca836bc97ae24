import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useMay, useSession } from '../api/session';
import { plural } from '../format';
import { href } from '../router';
import { chosenFiles, droppedFiles, type NamedFile } from '../submit/dropped-files';
import { StartDialogueCard } from '../submit/start-dialogue';
import { type Item, sizeText, type Upload, useUploads } from '../submit/uploads';
import { Badge, Card, Notice, useTitle } from '../ui/elements';
import { withoutCommands } from '../without-commands';

export function SubmitPage(): VNode {
  useTitle('Submit cases');
  const { maxBodyBytes, caller } = useSession();
  const { uploads, upload, clear } = useUploads(caller?.name ?? '', maxBodyBytes);
  const mayAnswer = useMay('read', 'submit');
  const [over, setOver] = useState(false);
  const [fault, setFault] = useState<string>();

  const take = (files: readonly NamedFile[]): void => {
    setFault(files.length === 0 ? 'It holds no file.' : undefined);
    if (files.length > 0) void upload(files);
  };
  const choose = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    take(chosenFiles(currentTarget.files));
    currentTarget.value = '';
  };

  return (
    <div
      class="stack"
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        droppedFiles(event.dataTransfer).then(take, (error: Error) => setFault(error.message));
      }}
    >
      <h1>Submit cases</h1>
      <div class={over ? 'drop over' : 'drop'}>
        <h2>Drop files or folders of ICU stays here</h2>
        <p class="muted">
          JSON, CSV, Excel, FHIR, HL7 v2, MEDS, PhysioNet, MIMIC or CLIF, up to {sizeText(maxBodyBytes)} at once. What
          is dropped together is read together, so a stay may lie in several files.
        </p>
        <input type="file" multiple aria-label="Choose files" onChange={choose} />
        <FolderButton onChange={choose} />
      </div>
      {fault && (
        <Notice tone="danger" title="The drop could not be read.">
          {fault}
        </Notice>
      )}
      <div class="stack" aria-live="polite">
        {uploads.length > 0 && <Total uploads={uploads} onClear={clear} />}
        {uploads.map(({ id, isSending, items, notices }) => (
          <div class="stack" key={id}>
            {items.map((item) => (
              <ItemCard key={item.name} item={item} isSending={isSending} />
            ))}
            {notices.length > 0 && (
              <Notice tone="warn" title="Passed over.">
                <Lines lines={notices} />
              </Notice>
            )}
          </div>
        ))}
      </div>
      {mayAnswer && <StartDialogueCard />}
    </div>
  );
}

/** A chooser takes files or a folder, never both. */
function FolderButton({ onChange }: { onChange: (event: { currentTarget: HTMLInputElement }) => void }): VNode {
  const open = (): void => {
    const input = Object.assign(document.createElement('input'), { type: 'file', webkitdirectory: true });
    input.addEventListener('change', () => onChange({ currentTarget: input }));
    input.click();
  };
  return (
    <button type="button" onClick={open}>
      Choose a folder
    </button>
  );
}

function Total({ uploads, onClear }: { uploads: readonly Upload[]; onClear: () => void }): VNode {
  const total = (key: keyof Item['counts']): number =>
    uploads.flatMap(({ items }) => items).reduce((sum, { counts }) => sum + counts[key], 0);
  return (
    <div class="row">
      <strong>
        In all: {plural(total('stored'), 'case')} accepted, {total('warned')} with warnings, {total('refused')} refused.
      </strong>
      <button type="button" onClick={onClear}>
        Clear this list
      </button>
    </div>
  );
}

function Lines({ lines }: { lines: readonly string[] }): VNode {
  return (
    <ul>
      {lines.map((line, index) => (
        <li key={index}>{withoutCommands(line)}</li>
      ))}
    </ul>
  );
}

function ItemCard({ item, isSending }: { item: Item; isSending: boolean }): VNode {
  const { name, counts, stored, refusals } = item;
  const aside = isSending ? 'Sending…' : counts.stored > 0 && `${plural(counts.stored, 'case')} stored`;
  const causes = refusals.map(({ caseId, place, cause }) =>
    [place !== name && place, caseId !== undefined && `case ${caseId}`, cause].filter(Boolean).join(': '),
  );
  if (counts.refused > refusals.length) causes.push(`and ${counts.refused - refusals.length} more`);
  return (
    <Card title={name} aside={aside}>
      {causes.length > 0 && (
        <Notice tone="danger" title="Not accepted.">
          {causes.length === 1 ? withoutCommands(causes[0]!) : <Lines lines={causes} />}
          {causes.some((cause) => cause !== withoutCommands(cause)) && (
            <p class="small">An administrator can load such files, or set how they are read.</p>
          )}
        </Notice>
      )}
      {!isSending && counts.stored + counts.refused === 0 && (
        <p class="muted">No case begins in it. It was read together with the other files.</p>
      )}
      {stored.length > 0 && (
        <ul class="plain stack">
          {stored.map(({ deliberationId, caseId, created, warnings }, index) => (
            <li key={index}>
              <a class="case-link" href={href(['deliberations', deliberationId])}>
                {caseId}
              </a>{' '}
              {!created && <Badge>already known</Badge>}
              {warnings.length > 0 && (
                <details open={stored.length <= 3}>
                  <summary>{plural(warnings.length, 'warning')}</summary>
                  <Lines lines={warnings} />
                </details>
              )}
            </li>
          ))}
          {counts.stored > stored.length && (
            <li>
              <a href={href(['deliberations'])}>and {counts.stored - stored.length} more in the list</a>
            </li>
          )}
        </ul>
      )}
    </Card>
  );
}
