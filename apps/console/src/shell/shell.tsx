import { Compass } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Link, Route, Switch, useLocation } from 'wouter';
import { DeploymentPage } from '../deployment/deployment-page.js';
import { EnvironmentsPage } from '../environments/environments-page.js';
import { HasEnvironmentsDocument } from '../environments/environments.generated.js';
import { FleetPage } from '../fleet/fleet-page.js';
import { IncidentPage } from '../incidents/incident-page.js';
import { IncidentsPage } from '../incidents/incidents-page.js';
import { useStore } from '../live/store.js';
import { useLiveQuery } from '../live/use-live.js';
import { OverviewPage } from '../overview/overview-page.js';
import { PlatformPage } from '../platform/platform-page.js';
import { ReportPage } from '../report/report-page.js';
import { useSession } from '../session/session.js';
import { credential } from '../session/token.js';
import { Empty, Notice } from '../ui/notice.js';
import { AccountMenu } from './account-menu.js';
import { ConnectionLight, TroubleBanner, useTrouble } from './connection.js';
import { CrashBoundary } from './crash-boundary.js';
import { OperatorsOnly } from './operators-only.js';
import { usePulse } from './use-pulse.js';
import { Wordmark } from './wordmark.js';
import './shell.css';

export function Shell(): ReactNode {
  const { may } = useSession();
  const [path] = useLocation();
  const shownPath = useRef(path);
  const main = useRef<HTMLElement>(null);
  const trouble = useTrouble(usePulse());
  // Teams that only observe have none, and see nothing of deploying.
  const hasEnvironments = !!useLiveQuery(HasEnvironmentsDocument, {}, { onChanges: false }).data?.environments
    .length;
  const { problem } = useStore(credential);
  const section = path.startsWith('/deployments/') ? '/' : `/${path.split('/')[1] ?? ''}`;
  const tab = (href: string, label: string): ReactNode => (
    <Link href={href} aria-current={section === href ? 'page' : undefined}>
      {label}
    </Link>
  );

  useEffect(() => {
    window.scrollTo(0, 0);
    // The link that led here may be gone, and the keyboard's place with it.
    if (shownPath.current !== path && document.activeElement === document.body)
      main.current?.focus({ preventScroll: true });
    shownPath.current = path;
  }, [path]);

  return (
    <div className="shell" data-stale={trouble !== null}>
      <header className="top-bar">
        <a className="button skip-link" href="#content">
          Skip to content
        </a>
        <div>
          <Link href="/" className="home-link">
            <Wordmark />
          </Link>
          <nav className="tabs" aria-label="Main">
            {tab('/', 'Deployments')}
            {hasEnvironments && tab('/environments', 'Environments')}
            {tab('/incidents', 'Incidents')}
            {tab('/report', 'Report')}
            {tab('/fleet', 'Fleet')}
            {may.seeDetail && tab('/platform', 'Platform')}
          </nav>
          <ConnectionLight trouble={trouble} />
          <AccountMenu />
        </div>
      </header>
      {trouble && <TroubleBanner trouble={trouble} />}
      <main ref={main} id="content" className="page" tabIndex={-1}>
        {problem && (
          <Notice tone="warn">The link was not used, so you stay signed in as before. {problem}</Notice>
        )}
        <CrashBoundary key={section}>
          <Routes />
        </CrashBoundary>
      </main>
    </div>
  );
}

function Routes(): ReactNode {
  return (
    <Switch>
      <Route path="/" component={OverviewPage} />
      <Route path="/deployments/:cluster/:namespace/:name/:view?">
        {({ cluster, namespace, name, view }) => {
          const id = `${cluster}/${namespace}/${name}`;
          return <DeploymentPage key={id} id={id} debug={view === 'debug'} />;
        }}
      </Route>
      <Route path="/environments" component={EnvironmentsPage} />
      <Route path="/incidents" component={IncidentsPage} />
      <Route path="/incidents/:id">{({ id }) => <IncidentPage key={id} id={id} />}</Route>
      <Route path="/report" component={ReportPage} />
      <Route path="/fleet" component={FleetPage} />
      <Route path="/platform">
        <OperatorsOnly>
          <PlatformPage />
        </OperatorsOnly>
      </Route>
      <Route>
        <Empty icon={Compass} title="There is no page at this address">
          <Link href="/">See all deployments</Link>
        </Empty>
      </Route>
    </Switch>
  );
}
