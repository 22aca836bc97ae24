// Makes jest's sandboxes cheaper. Each test file still has its own globals, and its own instance of every module.
const { AsyncLocalStorage } = require('node:async_hooks');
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

// Each test file gets an AsyncLocalStorage from jest. Until it is disabled, Node keeps that file's sandbox in memory,
// and does some work for it at every promise of every later file.
const storages = new Set();
const { run } = AsyncLocalStorage.prototype;
AsyncLocalStorage.prototype.run = function (...args) {
  storages.add(this);
  return run.apply(this, args);
};

exports.releaseSandbox = () => {
  storages.forEach((storage) => storage.disable());
  storages.clear();
};
