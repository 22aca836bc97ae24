export { outsidePart, planArm, refuseUnfusedAblations, runArm, type Arm, type ArmRun } from './arm';
export { chooseExamples } from './cohort';
export { evaluate, scoredStays, type Evaluation } from './evaluation';
export { sectionsPage } from './html-page';
export { writeSeismometer } from './seismometer';
export { terminalSections } from './tables';
export { prepareDestination, prepareFolder, writeEvaluation, writeReport } from './write';
