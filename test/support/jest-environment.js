const { TestEnvironment } = require('jest-environment-node');

// Native modules check typed arrays against the real constructors, which jest's sandbox replaces.
module.exports = class extends TestEnvironment {
  constructor(config, context) {
    super(config, context);
    Object.assign(this.global, { Float32Array, Float64Array, Int32Array, BigInt64Array, Uint8Array, ArrayBuffer });
  }
};
