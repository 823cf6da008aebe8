import { z } from 'zod';

/**
 * Zod's own lists and records go on after a fault and keep an issue for each, so that a large bad input takes far
 * more memory than a good one. These stop at the first.
 */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  // Only on first use, as most commands parse none.
  let compiled: z.ZodType<T> | undefined;
  return z.transform((input: unknown, context) => {
    if (!Array.isArray(input)) return refuse(context, [], 'Invalid input: expected array');
    const items: T[] = [];
    for (const each of input) {
      const result = (compiled ??= z.compile(item)).safeParse(each);
      if (!result.success) return refuseItem(context, items.length, result.error);
      items.push(result.data);
    }
    return items;
  });
}

/** Keys and values are both checked by `text`. */
export function textRecord(text: z.ZodType<string>): z.ZodType<Record<string, string>> {
  return z.transform((input: unknown, context) => {
    if (typeof input !== 'object' || input === null || Array.isArray(input))
      return refuse(context, [], 'Invalid input: expected record');
    const record: Record<string, string> = {};
    for (const [key, each] of Object.entries(input)) {
      const checkedKey = text.safeParse(key);
      const result = checkedKey.success ? text.safeParse(each) : checkedKey;
      if (!result.success) return refuseItem(context, key, result.error);
      record[key] = result.data;
    }
    return record;
  });
}

function refuseItem(context: z.core.ParsePayload, key: PropertyKey, { issues: [issue] }: z.ZodError): never {
  return refuse(context, [key, ...(issue?.path ?? [])], issue?.message ?? 'is not valid');
}

function refuse(context: z.core.ParsePayload, path: PropertyKey[], message: string): never {
  context.issues.push({ code: 'custom', path, message, input: undefined });
  return z.NEVER;
}
