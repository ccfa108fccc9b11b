if not with_server
  subdir_done()
endif

# POSTGRES_BINDIR chooses the publisher's version. A small decoding buffer makes it stream modest transactions.
beside_postgres = find_program('../support/with-postgres')
publisher = {'MINKE_SERVER': minke_server.full_path(),
  'POSTGRES_OPTIONS': '-c wal_level=logical -c logical_decoding_work_mem=64kB -c wal_writer_delay=5ms'}
foreach name : ['churn', 'following', 'service']
  test('mirror-' + name, beside_postgres, args: ['python3', files('test_@0@.py'.format(name))], depends: minke_server,
    env: publisher, suite: name == 'churn' ? 'release' : [], timeout: 600)
endforeach
foreach host : get_option('b_sanitize') == 'none' ? get_variable('postgres_hosts', []) : []
  test('mirror-guide-' + host['major'], find_program('../postgres/with-minke'),
    args: [host['module'], 'python3', files('test_guide.py')], depends: minke_server,
    env: publisher + {'POSTGRES_BINDIR': host['bindir']}, suite: 'release', timeout: 600)
endforeach

benchmark('mirror', beside_postgres, args: files('bench.py'), depends: minke_server,
  env: {'MINKE_SERVER': minke_server.full_path(),
    'POSTGRES_OPTIONS': '-c wal_level=logical -c shared_buffers=512MB -c max_wal_size=8GB -c autovacuum=off '
      + '-c max_locks_per_transaction=256'},
  timeout: 0)
