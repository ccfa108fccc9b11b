# `./dev fuzz` builds these with libFuzzer. Any other build gets driver.c, and runs each briefly as a test.
with_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')
engine = with_libfuzzer ? declare_dependency(link_args: '-fsanitize=fuzzer') : declare_dependency(sources: 'driver.c')
fuzz_support = declare_dependency(
  link_with: static_library('fuzz_support', 'mutation.c', 'target.c', dependencies: [translate, executor],
    c_args: with_libfuzzer ? '-DWITH_LIBFUZZER' : []),
  compile_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
  dependencies: [translate, executor, engine])

datum_seeds = []
foreach name : ['array', 'array_bytes', 'bytea', 'float8', 'interval', 'numeric', 'numeric_bytes', 'timestamptz']
  datum_seeds += files('seeds/datum' / name)
endforeach

fuzzers = []
targets = {
  'csv': ['../executor/fuzz_csv.c', files('seeds/csv/commas.csv', 'seeds/csv/semicolons.csv')],
  'datum': ['fuzz_datum.c', datum_seeds],
  'dxl': ['fuzz_dxl.c', examples],
  'hints': ['fuzz_hints.c', files('seeds/hints/flat.txt', 'seeds/hints/nested.txt')],
  'minidump': ['fuzz_minidump.c', examples],
  'query': ['fuzz_query.c', examples],
}
if with_server
  targets += {'pgoutput': ['fuzz_pgoutput.c', files('seeds/pgoutput/plain', 'seeds/pgoutput/streamed'), mirror]}
endif
foreach name, target : targets
  fuzzer = executable('fuzz_' + name, target[0], dependencies: [fuzz_support, target.get(2, [])])
  fuzzers += fuzzer
  if not with_libfuzzer
    test('fuzz_' + name, fuzzer, args: ['10', '1', target[1]], timeout: 120)
  endif
endforeach
alias_target('fuzzers', fuzzers)
