import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { call } from '../api/client';
import { useSession } from '../api/session';
import { plural } from '../format';
import { href } from '../router';
import { Badge, Card, Notice, useTitle } from '../ui/elements';

interface Accepted {
  readonly deliberations: readonly { deliberationId: string; caseId: string; created: boolean }[];
}

interface Upload {
  readonly file: File;
  readonly accepted?: Accepted;
  readonly error?: string;
}

const MOST_LINKS = 20;

export function SubmitPage(): VNode {
  useTitle('Submit cases');
  const { maxBodyBytes } = useSession();
  const [uploads, setUploads] = useState<readonly Upload[]>([]);
  const [over, setOver] = useState(false);
  const limit = `${(maxBodyBytes / 2 ** 20).toPrecision(2)} MB`;

  const send = async (file: File): Promise<Upload> => {
    if (file.size > maxBodyBytes) return { file, error: `It is over ${limit}. Send it with \`consilium submit\`.` };
    return call<Accepted>('cases', { body: file }).then(
      (accepted) => ({ file, accepted }),
      (error: Error) => ({ file, error: error.message }),
    );
  };
  const sendAll = async (files: readonly File[]): Promise<void> => {
    setUploads((earlier) => [...files.map((file) => ({ file })), ...earlier]);
    for (const file of files) {
      const finished = await send(file);
      setUploads((all) => all.map((upload) => (upload.file === file ? finished : upload)));
    }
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
        void sendAll([...(event.dataTransfer?.files ?? [])]);
      }}
    >
      <h1>Submit cases</h1>
      <div class={over ? 'drop over' : 'drop'}>
        <h2>Drop files of ICU stays here</h2>
        <p class="muted">Consilium JSON, PhysioNet 2012, CSV, FHIR R4 or HL7 v2, up to {limit} each.</p>
        <input
          type="file"
          multiple
          aria-label="Choose files"
          onChange={({ currentTarget }) => {
            void sendAll([...(currentTarget.files ?? [])]);
            currentTarget.value = '';
          }}
        />
      </div>
      <div class="stack" aria-live="polite">
        {uploads.map((upload, index) => (
          <UploadCard key={uploads.length - index} {...upload} />
        ))}
      </div>
    </div>
  );
}

function UploadCard({ file, accepted, error }: Upload): VNode {
  const deliberations = accepted?.deliberations ?? [];
  return (
    <Card title={file.name} aside={accepted ? `${plural(deliberations.length, 'case')} stored` : !error && 'Sending…'}>
      {error && (
        <Notice tone="danger" title="Not accepted.">
          {error}
        </Notice>
      )}
      {accepted && (
        <ul class="plain row">
          {deliberations.slice(0, MOST_LINKS).map(({ deliberationId, caseId, created }) => (
            <li key={deliberationId}>
              <a class="case-link" href={href(['deliberations', deliberationId])}>
                {caseId}
              </a>{' '}
              {!created && <Badge>already known</Badge>}
            </li>
          ))}
          {deliberations.length > MOST_LINKS && (
            <li>
              <a href={href([])}>and {deliberations.length - MOST_LINKS} more in the list</a>
            </li>
          )}
        </ul>
      )}
    </Card>
  );
}
