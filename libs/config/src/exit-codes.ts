export const EXIT = {
  ok: 0,
  failed: 1,
  badInput: 2,
  superseded: 3,
  noProof: 4,
  server: 5,
  /** A fault in Candor itself. Not 1, which would tell a pipeline that its release failed. */
  fault: 70,
  interrupted: 130,
} as const;
