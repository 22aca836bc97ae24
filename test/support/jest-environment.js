const { rmSync } = require('node:fs');
const { TestEnvironment } = require('jest-environment-node');
const { releaseSandbox } = require('./jest-sandbox');

module.exports = class extends TestEnvironment {
  scratchFolders = [];

  constructor(config, context) {
    super(config, context);
    // Native modules check typed arrays against the real constructors, which jest's sandbox replaces.
    Object.assign(this.global, { Float32Array, Float64Array, Int32Array, BigInt64Array, Uint8Array, ArrayBuffer });
    this.global.pMapModule = require('p-map');
    this.global.scratchFolders = this.scratchFolders;
  }

  async teardown() {
    for (const folder of this.scratchFolders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    await super.teardown();
    releaseSandbox();
  }
};
