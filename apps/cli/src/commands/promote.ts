import type { Command } from 'commander';
import type { PromotionInput } from '#sdk/types';
import { readParameters, withParameterOptions, type ParameterOptions } from '../drivers/parameter-options.js';
import { withAuthorOptions, withKeyOption } from '../release/action.js';
import { announce, withWaitOptions, type ReceiptOptions } from '../release/receipt.js';
import { integerArgument, secondsArgument, textArgument } from '../shell/arguments.js';
import { connect, withServerOptions, type ServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';

interface PromoteOptions
  extends ServerOptions, ReceiptOptions, ParameterOptions, Omit<PromotionInput, 'app'> {
  soak?: number;
}

export function register(program: Command): void {
  const command = program
    .command('promote')
    .description(
      'Deploy the artifact, app version and driver version that are proven RUNNING now in one environment to another.',
    )
    .argument('<app>', 'its name in both environments', textArgument)
    .requiredOption('--from <environment>', 'where it is proven', textArgument)
    .requiredOption('--to <environment>', 'where it goes', textArgument)
    .option(
      '--soak <duration>',
      'refuse unless it has been proven for this long, such as 1h',
      secondsArgument,
    )
    .option(
      '--from-revision <number>',
      'refuse unless this is the revision that would be promoted',
      integerArgument(1),
    )
    .option('--why <text>', 'the reason, for the audit trail', textArgument);
  const complete = withServerOptions(
    withWaitOptions(withAuthorOptions(withKeyOption(withParameterOptions(command)))),
  );
  addExamples(complete.action(promote), [
    ['After an hour without trouble', 'candor promote notes --from staging --to production --soak 1h --wait'],
  ]);
}

async function promote(app: string, options: PromoteOptions): Promise<void> {
  const client = connect(options);
  const {
    from,
    to,
    soak: soakSeconds,
    fromRevision,
    why,
    expectedRevision,
    idempotencyKey,
    onBehalfOf,
  } = options;
  const parameters = await readParameters(options);
  const receipt = await client.promote({
    app,
    from,
    to,
    soakSeconds,
    fromRevision,
    parameters,
    why,
    expectedRevision,
    idempotencyKey,
    onBehalfOf,
  });
  await announce(
    client,
    receipt,
    `Promoted ${app} from ${from}, as revision ${receipt.revision} of ${receipt.deploymentId}.`,
    options,
  );
}
