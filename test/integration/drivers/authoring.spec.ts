import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { describeWithHelm, editedDriver, NOTES } from '../../support/drivers.js';
import { scratchFolder } from '../../support/scratch.js';
import { runCandor } from '../../support/server.js';

describeWithHelm('candor driver, with no server', () => {
  const scratch = scratchFolder();
  let copies = 0;
  const edited = (edits) => editedDriver(scratch(`driver-${++copies}`), edits);
  const withTemplate = (text: string) => edited({ 'chart/templates/more.yaml': text });
  const check = (...args: string[]) => runCandor(['driver', 'check', ...args, '--json']);
  const configMap = (data: string) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: more }\ndata:\n  ${data}\n`;
  const pod = (container: string) =>
    `apiVersion: v1\nkind: Pod\nmetadata: { name: more }\nspec:\n  containers: [{ name: a, image: a, ${container} }]\n`;

  it('gives one digest to a folder, to its checkout on Windows, and to its commit in git', async () => {
    const clean = JSON.parse((await check(NOTES)).stdout);
    expect(clean).toMatchObject({
      name: 'notes',
      version: '1.0.0',
      jobs: ['verify', 'setup', 'upgrade', 'restore', 'backup'],
    });
    const crlf = (text: string) => text.replaceAll('\n', '\r\n');
    const saved = edited({
      'driver.yaml': (text) => Buffer.from(`\uFEFF${crlf(text)}`, 'utf16le'),
      'parameters.schema.json': (text) => `\uFEFF${text}`,
      'chart/scripts/serve.sh': crlf,
      'chart/.DS_Store': 'junk',
    });
    expect(JSON.parse((await check(saved)).stdout)).toEqual(clean);

    const repository = scratch('repository');
    editedDriver(`${repository}/notes`, {});
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
        cwd: repository,
        stdio: 'pipe',
      });
    for (const args of ['init', 'add .', 'commit -m one', 'tag v1', 'rm -r notes', 'commit -m two'])
      git(...args.split(' '));
    expect(
      JSON.parse((await check(`file://${repository}`, '--ref', 'v1', '--path', 'notes')).stdout),
    ).toEqual(clean);
    expect(await check(`file://${repository}`, '--ref', 'v9')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('cannot fetch v9'),
    });
    expect((await check(`file://${repository}`, '--path', '../..')).stderr).toContain('has no folder');
  });

  it.each([
    [{ 'driver.yaml': 'name: notes\nversion: 1\n' }, 'driver.yaml: appVersions'],
    [{ 'driver.yaml': (text) => `${text}keepBackup: 1d` }, 'keepBackup'],
    [{ 'driver.yaml': 'name: [' }, 'driver.yaml: is not valid YAML at line 1'],
    [{ 'driver.yaml': (text) => Buffer.from(`${text}# café`, 'latin1') }, 'driver.yaml: it is not UTF-8'],
    [
      { 'parameters.schema.json': '{"type":"object","propertis":{}}' },
      'parameters.schema.json: strict mode: unknown keyword: "propertis"',
    ],
    [
      { 'chart/templates/more.yaml': '{{ .Values.no.such }}' },
      'chart: does not render: notes/templates/more.yaml',
    ],
    [
      { 'chart/templates/more.yaml': 'apiVersion: v1\nkind: Secret\nmetadata: { name: db }' },
      '"Secret/db" is a Secret',
    ],
    [
      {
        'chart/templates/more.yaml':
          'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a, annotations: { helm.sh/hook: pre-install } }',
      },
      'is a Helm hook',
    ],
    [
      {
        'chart/templates/more.yaml':
          'apiVersion: v1\nkind: List\nitems: [{ apiVersion: batch/v1, kind: Job, metadata: { name: a, annotations: { candor/job: restore } } }]',
      },
      'Write each as a document of its own',
    ],
    [
      { 'chart/templates/jobs.yaml': (text) => text.replace(' "verify" "restore" }}', ' }}') },
      'only one of the Jobs backup and restore',
    ],
  ])('names what is wrong with a driver (%#)', async (edits, problem) => {
    expect(await check(edited(edits))).toMatchObject({ code: 2, stderr: expect.stringContaining(problem) });
  });

  it('reads no file that a link points to', async () => {
    const folder = edited({});
    symlinkSync(`${folder}/driver.yaml`, `${folder}/chart/link`);
    expect((await check(folder)).stderr).toContain('chart/link: it is a link');
  });

  it('hands awkward text to the app as it is', async () => {
    const title = 'a: "b" # {{ .Release.Name }} $(VERSION) `id`, é\n---\nkind: Secret';
    const { stdout } = await runCandor(['driver', 'render', NOTES, '--param', `title=${title}`]);
    const objects = parseAllDocuments(stdout).map((document) => document.toJS());
    expect(objects.map(({ kind }) => kind).sort()).toEqual([
      'Deployment',
      'Job',
      'PersistentVolumeClaim',
      'Service',
    ]);
    const [{ env }] = objects.find(({ kind }) => kind === 'Deployment').spec.template.spec.containers;
    expect(env[1]).toEqual({ name: 'TITLE', value: title.replace('$', () => '$$') });
  });

  it.each([
    [configMap('title: {{ .Values.title }}'), 'a\n  other: b', 'would change the structure'],
    [
      configMap('title: "{{ .Values.title }}"'),
      'a"\n---\napiVersion: v1\nkind: Service\nmetadata:\n  name: "b',
      'would change the structure',
    ],
    [configMap('title: {{ .Values.title }}'), 'a: [', 'would change the structure'],
    [
      configMap('title: {{ tpl .Values.title . | quote }}'),
      '{{ .Release.Name }}',
      'would be run as a template',
    ],
    [
      pod('command: [sh, -c, {{ print "echo " .Values.title | toJson }}]'),
      'a; reboot',
      'would be part of a shell script',
    ],
    [
      pod('args: [{{ print "echo " .Values.title | toJson }}], command: [bash, -ec, --]'),
      '`id`',
      'would be part of a shell script',
    ],
    [
      pod('env: [{ name: T, value: {{ toJson .Values.title }} }]'),
      '$(DB_URL)',
      'would be expanded by Kubernetes',
    ],
  ])('refuses text that a careless chart would not keep as data (%#)', async (template, title, problem) => {
    const render = (text: string) =>
      runCandor(['driver', 'render', withTemplate(template), '--param', `title=${text}`]);
    expect((await render('plain')).code).toBe(0);
    expect((await render(title)).stderr).toMatch(new RegExp(`^error: parameters.title: .*${problem}`));
  });
});
