import { InvalidArgumentError } from 'commander';
import { DEADLINE_NAMES, isCount } from '#domain/catalogue/deadlines';
import { integerArgument, secondsArgument } from '../shell/arguments.js';

export interface Deadline {
  name: string;
  seconds: number;
}

/** Takes a name as the API spells it (`imagePull`), or as an annotation does (`image-pull`). */
export function deadlineArgument(text: string, earlier: Deadline[] = []): Deadline[] {
  const [, given, value] = /^([\w-]+)=(.+)$/.exec(text) ?? [];
  if (!given || !value) throw new InvalidArgumentError('Give a name and a value, such as build=1h.');
  const letters = given.replace(/[-_]/g, '').toLowerCase();
  const name = DEADLINE_NAMES.find((known) => known.toLowerCase() === letters);
  if (!name) throw new InvalidArgumentError(`Choose from ${DEADLINE_NAMES.join(', ')}.`);
  return [...earlier, { name, seconds: isCount(name) ? integerArgument(1)(value) : secondsArgument(value) }];
}
