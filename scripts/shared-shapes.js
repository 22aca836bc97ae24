/**
 * On Node 20, `{ ...a, b }` gives each object a hidden class of its own. That takes fifteen times as long as
 * `{ ...null, ...a, b }`, which means the same, and slows all code that reads the object. swc starts each member of an
 * object literal on a line of its own, and no pattern.
 */
module.exports = (code) => code.replace(/\{(?=\n +\.\.\.)/g, '{ ...null,');
