// Makes jest's sandboxes cheaper. Each test file still has its own globals, and its own instance of every module.
const { types } = require('node:util');
const vm = require('node:vm');

const { compileFunction, createContext } = vm;

// jest's global object is a proxy, which makes each mention of `Math` or `Object` a slow call.
vm.createContext = (globals, options) =>
  createContext(types.isProxy(globals) ? vm.constants.DONT_CONTEXTIFY : globals, options);

// jest compiles every module again for each test file. A script, unlike a function, can be run in many contexts.
const scripts = new Map();
vm.compileFunction = (source, parameters, options) => {
  // A dynamic import would reach the test file that first compiled it.
  if (!options?.parsingContext || /^#!|\bimport\(/.test(source)) return compileFunction(source, parameters, options);
  const { filename, parsingContext } = options;
  if (scripts.get(filename)?.source !== source) {
    const script = new vm.Script(`(function (${parameters}) {\n${source}\n})`, { filename, lineOffset: -1 });
    scripts.set(filename, { source, script });
  }
  return scripts.get(filename).script.runInContext(parsingContext);
};
