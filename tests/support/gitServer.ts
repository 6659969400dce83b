import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createGunzip } from 'node:zlib';
import { serve } from './loopback';
import { copyShipped, PROJECT_ROOT } from './shipped';

export interface GitServer {
  /** What to type into "Install extension". SillyTavern names the folder after its last part. */
  url: string;
  stop(): Promise<void>;
}

/** The user's git configuration and any enclosing git command must not reach this repository. */
const GIT_ENVIRONMENT = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };

/** Serves one commit of the shipped files over git's smart HTTP protocol, which a depth-1 clone requires. */
export async function serveGitRepository(name = 'winnow', root = PROJECT_ROOT): Promise<GitServer> {
  const repository = mkdtempSync(join(tmpdir(), 'winnow-git-'));
  const options = { cwd: repository, env: GIT_ENVIRONMENT };
  copyShipped(repository, root);
  execFileSync('git', ['init', '--quiet', '--initial-branch=main'], options);
  execFileSync('git', ['add', '.'], options);
  execFileSync(
    'git',
    ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', name],
    options,
  );

  const server = await serve((request, response) => {
    const advertise = request.url === `/${name}.git/info/refs?service=git-upload-pack`;
    if (!advertise && request.url !== `/${name}.git/git-upload-pack`) return void response.writeHead(404).end();
    const git = spawn(
      'git',
      ['upload-pack', '--stateless-rpc', ...(advertise ? ['--advertise-refs'] : []), '.'],
      options,
    );
    response.writeHead(200, {
      'content-type': `application/x-git-upload-pack-${advertise ? 'advertisement' : 'result'}`,
    });
    if (advertise) response.write('001e# service=git-upload-pack\n0000');
    else (request.headers['content-encoding'] === 'gzip' ? request.pipe(createGunzip()) : request).pipe(git.stdin);
    git.stdout.pipe(response);
  });
  return {
    url: `${server.url}/${name}.git`,
    async stop() {
      await server.close();
      rmSync(repository, { recursive: true, force: true });
    },
  };
}
