/** What each folder may import of the others. The reasons are in docs/architecture.md. */
const libs = (names) => names.split(' ').map((name) => `libs/${name}`);
const STORE = libs('domain timing config events engine database');
const HOST = [...STORE, ...libs('read-models access host')];
const SERVER = [...HOST, ...libs('notifications diagnostics')];
const MAY_IMPORT = {
  'libs/domain': [],
  'libs/timing': [],
  'libs/config': libs('domain'),
  'libs/events': libs('domain timing'),
  'libs/engine': libs('domain timing events'),
  'libs/kubernetes': libs('domain timing config'),
  'libs/sdk': [...libs('domain timing'), 'libs/engine/src/gate'],
  'libs/database': STORE,
  'libs/read-models': STORE,
  'libs/access': STORE,
  'libs/archive': [...STORE, 'libs/read-models'],
  'libs/host': HOST,
  'libs/notifications': [...HOST, 'libs/diagnostics'],
  'libs/diagnostics': HOST,
  'libs/erasure': [...STORE, 'libs/read-models'],
  'libs/retention': [...STORE, ...libs('read-models erasure')],
  'libs/drivers': [...STORE, 'libs/kubernetes/src/input'],
  'apps/api': [...SERVER, ...libs('erasure retention drivers'), 'libs/kubernetes/src/input'],
  'apps/projector': [...SERVER, 'libs/retention'],
  'apps/agent': [...libs('domain timing config kubernetes sdk'), 'libs/diagnostics/src/bundle.ts'],
  'apps/console': [],
};

/** The folders of the domain, from the bottom up. Each may import only those before it. */
const DOMAIN =
  'text access events catalogue evidence status runtime rules drivers work revisions cluster freshness deployment incidents service-report audit'.split(
    ' ',
  );

const forbid = (name, from, to) => ({ name, severity: 'error', from: { path: from }, to });

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) =>
      forbid(`${folder} stays in its layer`, `^${folder}/`, {
        path: '^(apps|libs|test|bench)/',
        pathNot: `^(${[folder, ...allowed].join('|')})(/|$)`,
      }),
    ),
    ...DOMAIN.map((folder, index) =>
      forbid(`the domain's ${folder} imports one way`, `^libs/domain/src/${folder}/`, {
        path: '^libs/domain/src/[^/]+/',
        pathNot: `^libs/domain/src/(${DOMAIN.slice(0, index + 1).join('|')})/`,
      }),
    ),
    forbid('deciding, folding and judging stay apart', '^libs/domain/src/deployment/([^/]+)/', {
      path: '^libs/domain/src/deployment/[^/]+/',
      pathNot: '^libs/domain/src/deployment/$1/',
    }),
    forbid('the domain is pure', '^libs/domain/', { pathNot: '^libs/domain/|node_modules/zod/' }),
    forbid('the SDK takes only types from the domain, but for its gate', '^libs/sdk/src/(?!wait/)', {
      path: '^libs/domain/',
      dependencyTypesNot: ['type-only'],
    }),
    forbid('only the client talks to Kubernetes', '^(apps/(?!agent)|libs/(?!kubernetes/src/client))', {
      path: '@kubernetes/client-node',
    }),
    forbid('the agent has no database', '^apps/agent/', { path: 'node_modules/(pg|typeorm|@electric-sql)/' }),
    forbid('the CLI loads other apps lazily', '^apps/cli/', {
      path: '^apps/(?!cli)',
      dynamic: false,
      dependencyTypesNot: ['type-only'],
    }),
    forbid('no cycles', '', { circular: true }),
    forbid('every import resolves', '', { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.spec\\.ts$' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      mainFields: ['main', 'types', 'typings'],
      conditionNames: ['source', 'import', 'node', 'require', 'default', 'types'],
    },
  },
};
