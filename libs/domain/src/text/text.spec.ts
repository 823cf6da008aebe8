import { describe, expect, it } from '@jest/globals';
import { printable, truncate } from './printable.js';
import { redact } from './redact.js';

describe('redact', () => {
  it.each([
    ['postgres://app:s3cr3t@db:5432/shop', 'postgres://app:[redacted]@db:5432/shop'],
    ['redis://:p@ss/w0rd@cache', 'redis://:[redacted]@cache'],
    ['dial app:s3cr3t@tcp(db:3306)/shop', 'dial app:[redacted]@tcp(db:3306)/shop'],
    ['DB_PASSWORD=s3cr3t retrying', 'DB_PASSWORD=[redacted] retrying'],
    ['SECRET_KEY_BASE=s3cr3t', 'SECRET_KEY_BASE=[redacted]'],
    ['{"apiKey": "two words", "user": "app"}', '{"apiKey": [redacted], "user": "app"}'],
    ['GET /hook?token=s3cr3t&page=2', 'GET /hook?token=[redacted]&page=2'],
    ['run --db-password s3cr3t --verbose', 'run --db-password [redacted] --verbose'],
    ['Authorization: Basic YXBwOnMzY3IzdA==', 'Authorization: [redacted]'],
    ['sent Bearer abcDEF123456', 'sent Bearer [redacted]'],
    [`key -----BEGIN ${'PRIVATE'} KEY-----\nMIIE, cut short`, 'key [redacted]'],
    [`with ghp_${'a'.repeat(36)}`, 'with [redacted]'],
  ])('masks %j', (text, masked) => {
    expect(redact(text)).toBe(masked);
    expect(redact(masked)).toBe(masked);
  });

  it.each([
    'secret "db-credentials" not found',
    'Get "http://10.244.0.18:8080/": connection refused',
    'https://registry.example:5000/v2/app@sha256:0123',
    'failed to fetch anonymous token: unexpected status: 401',
    'failed to authorize: no basic auth credentials',
  ])('leaves %j alone', (text) => expect(redact(text)).toBe(text));
});

describe('printable', () => {
  it('strips what could steer a terminal or upset a database', () => {
    expect(printable('\x1b[31mred\x1b[0m\x1b]0;title\x07 a\0b\r\n\tc\u202e\ud800')).toBe('red ab\n\tc\ufffd');
  });

  it('cuts between characters', () => {
    expect([truncate('ab😀cd', 4), truncate('abcd', 4)]).toEqual(['ab…', 'abcd']);
  });
});
