test('api',
  executable('test_api',
    files('jobs.c', 'test_config.c', 'test_corpus.c', 'test_faults.c', 'test_host.c', 'test_job.c',
      'test_limits.c', 'test_redact.c'),
    dependencies: [test_trees, translate]),
  timeout: 300)
test('installed_library', find_program('python3'), suite: 'release', depends: [libminke, libminke.get_static_lib()],
  args: [files('test_installed.py'), meson.project_build_root(), cc.cmd_array()], timeout: 120)
