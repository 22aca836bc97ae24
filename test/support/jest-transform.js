// Compiles as the build does, so that tests run the code that ships.
const { createTransformer } = require('@swc/jest');
const withSharedShapes = require('../../scripts/shared-shapes');
const swcOptions = require('../../scripts/swc-options');

const { getCacheKey, process: compile } = createTransformer(structuredClone(swcOptions));

module.exports = {
  getCacheKey,
  process(...file) {
    const compiled = compile(...file);
    return { ...compiled, code: withSharedShapes(compiled.code) };
  },
};
