with_minke = find_program('with-minke')
python3 = find_program('python3')
segment_runner = executable('segment_runner', 'segment_runner.c', dependencies: [tools, allocator])

foreach host : postgres_hosts
  environment = {'POSTGRES_BINDIR': host['bindir'], 'MINKE': minke.full_path(), 'PYTHONDONTWRITEBYTECODE': '1',
    'SEGMENT_RUNNER': segment_runner.full_path()}
  name = 'postgres-' + host['major']
  run = [host['module'].full_path(), python3.full_path()]
  needs = [minke, host['module']]

  test(name, with_minke, env: environment, depends: needs, workdir: meson.current_source_dir(), timeout: 300,
    args: run + ['-m', 'unittest', 'test_estimates', 'test_interface', 'test_merges', 'test_partial_indexes',
      'test_partitionwise', 'test_queries', 'test_rankings', 'test_safety', 'test_sieves', 'test_transcript', 'test_writes'])
  test(name + '-hooks', with_minke, env: environment + {'EARLIER_LIBRARY': 'pg_stat_statements'}, depends: needs,
    workdir: meson.current_source_dir(), timeout: 300, args: run + ['-m', 'unittest', 'test_hooks'])
  test(name + '-shared', with_minke, env: environment, depends: needs, workdir: meson.current_source_dir(),
    timeout: 300, suite: 'release', args: run + ['-m', 'unittest', 'test_shared'])
  test(name + '-random', with_minke, env: environment, depends: needs + segment_runner,
    workdir: meson.current_source_dir(), timeout: 300, args: run + ['-m', 'unittest', 'test_differences'])
  if libpq.found()
    test(name + '-command', with_minke, env: environment, depends: needs, workdir: meson.current_source_dir(),
      timeout: 300, args: run + ['-m', 'unittest', 'test_command', 'test_examples'])
  endif
  benchmark(name, with_minke, env: environment, depends: needs, timeout: 0,
    args: run + [files('workloads.py'), '--repeat', '2'])
  benchmark(name + '-shop', with_minke, env: environment, depends: needs, timeout: 0, args: run + [files('shop.py')])
  benchmark(name + '-pgbench', with_minke, env: environment, depends: needs, timeout: 0,
    args: run + [files('throughput.py')])
  benchmark(name + '-operators', with_minke, env: environment, depends: needs, timeout: 0,
    args: run + [files('calibrate.py')])
  benchmark(name + '-partitionwise', with_minke, env: environment, depends: needs, timeout: 0,
    args: run + [files('partitionwise.py')])
endforeach
