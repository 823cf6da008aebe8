import { ApplyRefusal, Fenced, Raced } from './errors.js';
import {
  INVENTORY_KIND,
  INVENTORY_LABEL,
  decodeInventory,
  encodeInventory,
  inventoryName,
  type Inventory,
} from './inventory.js';
import type { ObjectApi } from './object-api.js';
import type { KubeObject, ObjectRef, Owner } from './objects.js';

/**
 * One reading of a deployment's inventory, which doubles as the fencing token: it is good until somebody else
 * writes the inventory, and every applier writes the inventory before it acts on a new decision.
 */
export class HeldInventory {
  value: Inventory | null = null;
  private stored: KubeObject | null = null;
  private readonly ref: ObjectRef;

  private constructor(
    private readonly api: ObjectApi,
    readonly owner: Owner,
    private readonly namespace: string,
  ) {
    this.ref = { ...INVENTORY_KIND, name: inventoryName(owner) };
  }

  static async read(api: ObjectApi, owner: Owner, inventoryNamespace: string | null): Promise<HeldInventory> {
    const held = new HeldInventory(api, owner, inventoryNamespace ?? owner.namespace);
    held.stored = await api.get(held.namespace, held.ref);
    if (held.stored && held.stored.metadata.labels?.[INVENTORY_LABEL] !== owner.cluster) {
      throw new ApplyRefusal(
        'PLATFORM',
        `ConfigMap/${held.ref.name} is in the way of the applier's inventory.`,
      );
    }
    held.value = held.stored && decodeInventory(held.stored);
    return held;
  }

  /** Call it between reading an object and writing that object with what was read as the precondition. */
  async assertCurrent(): Promise<void> {
    const now = await this.api.get(this.namespace, this.ref);
    if (now?.metadata.resourceVersion !== this.stored?.metadata.resourceVersion) throw new Fenced();
  }

  async write(inventory: Inventory): Promise<void> {
    const encoded = encodeInventory(this.owner, this.namespace, inventory);
    this.stored = await this.api.apply(this.namespace, encoded, this.stored).catch(asFenced);
    this.value = inventory;
  }

  async remove(): Promise<void> {
    if (this.stored) await this.api.remove(this.namespace, this.stored).catch(asFenced);
    this.stored = this.value = null;
  }
}

function asFenced(error: unknown): never {
  throw error instanceof Raced ? new Fenced() : error;
}
