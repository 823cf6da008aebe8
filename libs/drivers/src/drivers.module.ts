import { Module } from '@nestjs/common';
import { DriverRepository } from './driver.repository.js';
import { EnvironmentRepository } from './environment.repository.js';

@Module({
  providers: [DriverRepository, EnvironmentRepository],
  exports: [DriverRepository, EnvironmentRepository],
})
export class DriversModule {}
