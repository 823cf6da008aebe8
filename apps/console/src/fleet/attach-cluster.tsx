import type { ReactNode } from 'react';
import { Command } from '../ui/command.js';
import { Card } from '../ui/page.js';
import './attach-cluster.css';

export function AttachCluster(): ReactNode {
  return (
    <Card title="Attach a cluster" note="The agent only reads, and your workloads need no change.">
      <ol className="attach-steps">
        <li>
          <h3>Name the cluster</h3>
          <p className="muted">
            With an admin token in <code>CANDOR_TOKEN</code>. It prints a token for the agent.
          </p>
          <Command>{`CANDOR_URL=${location.origin} candor cluster add prod`}</Command>
        </li>
        <li>
          <h3>Start its agent</h3>
          <p className="muted">
            With the agent’s token in <code>CANDOR_TOKEN</code>, wherever kubectl works.
          </p>
          <Command>{`CANDOR_URL=${location.origin} candor agent --cluster prod`}</Command>
        </li>
      </ol>
    </Card>
  );
}
