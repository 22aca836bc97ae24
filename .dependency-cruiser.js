const MEDICAL_LIBS = 'ehr|experts|evaluation|mortality|diagnosis|board|operations';
const PURE = '^libs/((mortality|diagnosis|board|engine)/src|[^/]+/src/pure)/';

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    rule('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only', 'dynamic-import'] } }),
    rule('no-unresolved', {}, { couldNotResolve: true }),
    rule('libs-import-no-app', { path: '^libs/' }, { path: '^apps/' }),
    rule(
      'only-the-cli-composes-apps',
      { path: '^apps/(?!cli/)([^/]+)/' },
      { path: '^apps/', pathNot: '^apps/$1/', dependencyTypesNot: ['type-only'] },
    ),
    rule(
      'foundations-know-no-medicine',
      { path: '^libs/(engine|event-log|bus|llm|knowledge|onnx|telemetry)/' },
      { path: `^libs/(${MEDICAL_LIBS})/` },
    ),
    rule(
      'pure-code-imports-only-pure-code',
      { path: PURE },
      { pathNot: [PURE, 'node_modules/(zod|lru-cache)/', '^(node:)?crypto$'], dependencyTypesNot: ['type-only'] },
    ),
    rule('product-imports-no-test-code', {}, { path: '^test/' }),
    rule(
      'product-needs-no-dev-dependency',
      { pathNot: '^apps/console/' },
      { dependencyTypes: ['npm-dev', 'npm-no-pkg'], dependencyTypesNot: ['type-only'] },
    ),
  ],
  options: {
    exclude: { path: ['\\.spec\\.ts$', '/\\.venv/', '^apps/console/build\\.js$'] },
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['source', 'require', 'node', 'import', 'default', 'types'],
    },
  },
};
