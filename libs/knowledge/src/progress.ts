export interface ProgressBar {
  update(done: number): void;
  stop(): void;
}

/** Starts showing a long task. `total` is missing where it is not known. */
export type Progress = (label: string, total?: number) => ProgressBar;

export const noProgress: Progress = () => ({ update: () => undefined, stop: () => undefined });
