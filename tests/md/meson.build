test('md',
  executable('test_md', files('test_builtin.c', 'test_cache.c', 'test_objects.c', 'test_provider.c'),
    dependencies: test_trees),
  timeout: 300)
