import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { badInput } from '#domain/errors';
import { messageOf } from '#kubernetes/client/errors';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Adds to the process's trust, so that it covers a proxy's certificate and subscriptions as well. */
export function trustCertificates(file: string): void {
  try {
    const certificates = readFileSync(file, 'utf8').match(CERTIFICATE);
    if (!certificates) throw new Error('it holds no certificate in PEM form');
    const checked = certificates.map((pem) => new X509Certificate(pem).toString());
    setDefaultCACertificates([...getCACertificates(), ...checked]);
  } catch (error) {
    throw badInput('--ca-file', `cannot use ${file}: ${messageOf(error)}`);
  }
}
