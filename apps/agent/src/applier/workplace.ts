import { splitDeploymentId } from '#domain/identifiers';
import type { ExtensionContext } from '../extension.js';
import { HeldInventory } from './held-inventory.js';
import { ObjectApi } from './object-api.js';
import { KeyedLock } from './scheduling.js';
import { ApplierServer } from './server.js';
import { applierNamespaces, type ApplierSettings } from './settings.js';

/** What applying and repairing share. */
export class Workplace {
  readonly api: ObjectApi;
  readonly server: ApplierServer;
  /** Null for all. */
  readonly namespaces: string[] | null;
  private readonly lock = new KeyedLock();

  constructor(
    readonly context: ExtensionContext,
    readonly settings: ApplierSettings,
  ) {
    this.api = new ObjectApi(context);
    this.server = new ApplierServer(context);
    this.namespaces = applierNamespaces(settings, context.namespaces);
  }

  covers(deploymentId: string): boolean {
    const { cluster, namespace } = splitDeploymentId(deploymentId);
    return cluster === this.context.cluster && (this.namespaces?.includes(namespace) ?? true);
  }

  /** Jobs in one process take turns at a deployment, as they would otherwise only fence each other. */
  withInventory<T>(deploymentId: string, job: (held: HeldInventory) => Promise<T>): Promise<T> {
    const owner = splitDeploymentId(deploymentId);
    return this.lock.run(deploymentId, async () =>
      job(await HeldInventory.read(this.api, owner, this.settings.inventoryNamespace)),
    );
  }
}
