test_stats = executable('test_stats',
  files('fixture.c', 'tables.c', 'test_filter.c', 'test_group.c', 'test_join.c', 'test_metadata.c', 'test_scale.c'),
  dependencies: scalar_notation)
test('stats', test_stats, timeout: 600)
benchmark('expressions', test_stats, env: ['CK_RUN_CASE=memory_grows_with_the_size', 'SCALE_SIZE=1000'], timeout: 0)
if postgres_hosts.length() > 0
  benchmark('estimates', find_program('../postgres/with-minke'),
    args: [postgres_hosts[0]['module'], files('errors.py')],
    env: {'POSTGRES_BINDIR': postgres_hosts[0]['bindir']}, timeout: 0)
endif
