test('stats',
  executable('test_stats',
    files('fixture.c', 'tables.c', 'test_filter.c', 'test_group.c', 'test_join.c', 'test_metadata.c'),
    dependencies: scalar_notation),
  timeout: 600)
