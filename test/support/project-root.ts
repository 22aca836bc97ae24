import { basename, dirname, join } from 'node:path';

const treeRoot = join(__dirname, '..', '..');

/** The checkout, whether this file runs from source or from dist. */
export const projectRoot = basename(treeRoot) === 'dist' ? dirname(treeRoot) : treeRoot;
