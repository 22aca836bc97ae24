const { default: Sequencer } = require('@jest/test-sequencer');

const isEndToEnd = ({ context }) => Number(context.config.displayName.name === 'e2e');

/** With no earlier run to go by, jest starts the largest files first. Short end-to-end files would then end a run alone. */
module.exports = class extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => isEndToEnd(b) - isEndToEnd(a));
  }
};
