import { Module } from '@nestjs/common';
import { DropOldConfirmations } from './drop-old-confirmations.js';

@Module({ providers: [DropOldConfirmations] })
export class RetentionModule {}
