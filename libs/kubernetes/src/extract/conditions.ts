import { children, type Fields, text } from './fields.js';

/** The `conditions` of a status, by type. */
export class Conditions {
  readonly all: Fields[];

  constructor(status: Fields) {
    this.all = children(status, 'conditions');
  }

  get(type: string): Fields | undefined {
    return this.all.find((condition) => condition.type === type);
  }

  whenTrue(type: string): Fields | undefined {
    const condition = this.get(type);
    return condition && isTrue(condition) ? condition : undefined;
  }

  whenFalse(type: string): Fields | undefined {
    const condition = this.get(type);
    return condition && text(condition, 'status')?.toLowerCase() === 'false' ? condition : undefined;
  }
}

export const isTrue = (condition: Fields): boolean => text(condition, 'status')?.toLowerCase() === 'true';

/** Some controllers write the number as text, and some write a hash there, which says nothing. */
export function isBehind(holder: Fields, generation: number): boolean {
  const observed = text(holder, 'observedGeneration');
  return (
    generation > 0 && observed !== undefined && /^-?\d+$/.test(observed) && Number(observed) < generation
  );
}
