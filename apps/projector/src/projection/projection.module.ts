import { Module } from '@nestjs/common';
import { Bursts } from './bursts.js';
import { IndexEvents } from './index-events.js';
import { Project } from './project.js';

@Module({ providers: [Bursts, Project, IndexEvents] })
export class ProjectionModule {}
