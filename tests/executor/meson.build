test('executor',
  executable('test_executor',
    files('fixture.c', 'test_cluster.c', 'test_csv.c', 'test_operators.c', 'test_selectors.c'),
    dependencies: [test_support, executor]),
  timeout: 600)
