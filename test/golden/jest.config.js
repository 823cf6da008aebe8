import base from '../../jest.config.js';

export default {
  ...base,
  rootDir: '../..',
  projects: [
    {
      ...base.projects[0],
      displayName: 'golden',
      rootDir: '.',
      testMatch: ['<rootDir>/test/golden/make-golden.ts'],
    },
  ],
};
