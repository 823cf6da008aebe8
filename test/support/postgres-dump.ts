import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe } from '@jest/globals';
import { findProgram } from './postgres-local.js';
import { hasPostgres } from './postgres.js';

export const describeWithPostgresPrograms = hasPostgres && findProgram('initdb') ? describe : describe.skip;

export async function runPostgresProgram(name: 'pg_dump' | 'pg_restore', ...args: string[]) {
  return (await promisify(execFile)(findProgram(name), args, { maxBuffer: Infinity })).stdout;
}
