test_trees = declare_dependency(sources: files('trees.c'), dependencies: [test_support, naucrates])

test('dxl',
  executable('test_dxl',
    files('test_corpus.c', 'test_libxml2.c', 'test_minidump.c', 'test_node.c', 'test_reader.c', 'test_round_trip.c',
      'test_value.c'),
    dependencies: [test_trees, libxml2]),
  timeout: 300)
