import { formatDuration } from '#domain/time';
import {
  booleanSetting,
  durationSetting,
  type Env,
  integerSetting,
  listSetting,
  type Range,
  textSetting,
} from './readers.js';

/** One environment variable: how it is read, and its row in docs/settings.md. */
export interface Setting<Value = unknown> {
  name: string;
  /** The default, as Markdown. */
  shown: string;
  meaning: string;
  read(env: Env): Value;
}

export type Values<Group extends Record<string, Setting>> = {
  [Key in keyof Group]: ReturnType<Group[Key]['read']>;
};

/** Throws `BAD_USER_INPUT`, naming the first setting that is wrong. */
export function readGroup<Group extends Record<string, Setting>>(group: Group, env: Env): Values<Group> {
  return Object.fromEntries(
    Object.entries(group).map(([key, setting]) => [key, setting.read(env)]),
  ) as Values<Group>;
}

export function custom<Value>(
  name: string,
  shown: string,
  meaning: string,
  read: (env: Env, name: string) => Value,
): Setting<Value> {
  return { name, shown, meaning, read: (env) => read(env, name) };
}

export const duration = (name: string, fallbackMs: number, meaning: string, range?: Range): Setting<number> =>
  custom(name, `\`${formatDuration(fallbackMs)}\``, meaning, (env) =>
    durationSetting(env, name, fallbackMs, range),
  );

export const integer = (name: string, fallback: number, meaning: string, range?: Range): Setting<number> =>
  custom(name, `\`${fallback}\``, meaning, (env) => integerSetting(env, name, fallback, range));

export const flag = (name: string, fallback: boolean, meaning: string): Setting<boolean> =>
  custom(name, `\`${fallback}\``, meaning, (env) => booleanSetting(env, name, fallback));

export const text = (name: string, fallback: string, meaning: string): Setting<string> =>
  custom(name, `\`${fallback}\``, meaning, (env) => textSetting(env, name) ?? fallback);

export const optional = (name: string, shown: string, meaning: string): Setting<string | undefined> =>
  custom(name, shown, meaning, textSetting);

export const list = (name: string, shown: string, meaning: string): Setting<string[]> =>
  custom(name, shown, meaning, listSetting);
