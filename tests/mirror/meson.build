if not with_server or not import('fs').exists('../../translate/planner.c')
  subdir_done()
endif

# POSTGRES_BINDIR chooses the publisher's version. A small decoding buffer makes it stream modest transactions.
beside_postgres = find_program('../support/with-postgres')
foreach name : ['churn', 'following', 'service']
  test('mirror-' + name, beside_postgres, args: ['python3', files('test_@0@.py'.format(name))], depends: minke_server,
    env: {'MINKE_SERVER': minke_server.full_path(),
      'POSTGRES_OPTIONS': '-c wal_level=logical -c logical_decoding_work_mem=64kB -c wal_writer_delay=5ms'},
    suite: name == 'churn' ? 'release' : [], timeout: 600)
endforeach

benchmark('mirror', beside_postgres, args: files('bench.py'), depends: minke_server,
  env: {'MINKE_SERVER': minke_server.full_path(),
    'POSTGRES_OPTIONS': '-c wal_level=logical -c shared_buffers=512MB -c max_wal_size=8GB -c autovacuum=off -c max_locks_per_transaction=256'},
  timeout: 0)
