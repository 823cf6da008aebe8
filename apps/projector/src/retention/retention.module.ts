import { Module } from '@nestjs/common';
import { DropOldConfirmations } from './drop-old-confirmations.js';
import { PackHistory } from './pack-history.js';
import { TrimHistory } from './trim-history.js';

@Module({ providers: [DropOldConfirmations, PackHistory, TrimHistory] })
export class RetentionModule {}
