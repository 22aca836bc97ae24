export { outsidePart, planArm, refuseUnfusedAblations, runArm, type Arm, type ArmRun } from './arm';
export { chooseExamples } from './cohort';
export { evaluate, type Evaluation } from './evaluation';
export { sectionsPage } from './html-page';
export { terminalSections } from './tables';
export { prepareDestination, writeEvaluation } from './write';
