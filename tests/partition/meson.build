partition_model = declare_dependency(
  link_with: static_library('partition_model', files('catalog.c', 'model.c', 'predicates.c', 'values.c'),
    dependencies: [test_support, naucrates]),
  dependencies: [test_support, naucrates])

test('partition',
  executable('test_partition', files('test_prune.c', 'test_route.c', 'test_selector.c'),
    dependencies: [partition_model, executor]),
  timeout: 300)

if libpq.found()
  test('partition-postgres', find_program('../support/with-postgres'),
    args: executable('test_partition_postgres', 'test_postgres.c', dependencies: [partition_model, libpq]),
    timeout: 300)
endif

benchmark('routing', executable('bench_routing', 'bench_routing.c', dependencies: naucrates), timeout: 0)
