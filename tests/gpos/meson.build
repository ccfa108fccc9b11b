test('gpos',
  executable('test_gpos', files('test_arena.c', 'test_bitset.c', 'test_containers.c', 'test_parallel.c', 'test_task.c'),
    dependencies: test_support))
