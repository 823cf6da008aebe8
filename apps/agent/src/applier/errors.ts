/** The apply cannot succeed as it stands. Trying again will not help until someone acts. */
export class ApplyRefusal extends Error {
  override readonly name = 'ApplyRefusal';

  constructor(
    readonly owner: 'USER' | 'PLATFORM',
    message: string,
  ) {
    super(message);
  }
}

/** Another applier has written the inventory since this one read it, so this one may write nothing more. */
export class Fenced extends Error {
  override readonly name = 'Fenced';

  constructor() {
    super('another applier has taken over this deployment');
  }
}

/** A write's precondition failed: the object changed after it was read. */
export class Raced extends Error {
  override readonly name = 'Raced';
}
