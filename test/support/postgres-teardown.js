export default async function tearDownPostgres() {
  await globalThis.candorTestPostgres?.stop();
}
