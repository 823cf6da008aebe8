const open = new Set();

/** Undoes what a measure started, last first, however the measure ends. */
export class Scope {
  #undos = [];

  static async run(work) {
    const scope = new Scope();
    open.add(scope);
    try {
      return await work(scope);
    } finally {
      await scope.#close();
    }
  }

  static async closeAll() {
    for (const scope of [...open].reverse()) await scope.#close();
  }

  defer(undo) {
    this.#undos.push(undo);
  }

  async #close() {
    while (this.#undos.length > 0) await this.#undos.pop()();
    open.delete(this);
  }
}
