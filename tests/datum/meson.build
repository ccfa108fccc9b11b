test('datum',
  executable('test_datum', files('samples.c', 'test_codec.c', 'test_values.c'),
    dependencies: [test_support, naucrates]),
  timeout: 600)

datum_libpq = dependency('libpq', include_type: 'system', required: false)
if datum_libpq.found()
  test('datum-postgres', find_program('../support/with-postgres'),
    args: executable('test_datum_postgres', files('oracle.c', 'postgres_calls.c', 'postgres_values.c', 'samples.c'),
      dependencies: [test_support, naucrates, datum_libpq]),
    timeout: 600)
endif
