import { EXPERT_NAMES, modelFile, TREES_FILE } from '../inference/expert-models';
import { FIGURES_FILE } from '../training/figures';
import { CARD_FILE } from '../training/model-card';
import { LAYOUT_FILE, MANIFEST_FILE } from './manifest';
import { SPLIT_FILE } from './split';

const FIXED_NAMES = [MANIFEST_FILE, LAYOUT_FILE, TREES_FILE, SPLIT_FILE, FIGURES_FILE, CARD_FILE];

/** Whether training writes a file of this name. Nothing else is ever replaced. */
export function isBundleFile(name: string): boolean {
  return [...FIXED_NAMES, ...EXPERT_NAMES.map(modelFile)].includes(name) || /^head-[0-9a-f]+\.onnx$/.test(name);
}
