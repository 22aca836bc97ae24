export type { SourceFile } from './documents/document';
export { parseMedquad } from './documents/medquad';
export { isDocumentName } from './documents/read-documents';
export { KnowledgeBase } from './knowledge-base';
export type { Progress } from './progress';
export type { CorpusSummary } from './stores/corpus-store';
export { openStore } from './stores/open-store';
export { exportEncoder } from './models/export-encoder';
export { writeAtomically } from './files';
