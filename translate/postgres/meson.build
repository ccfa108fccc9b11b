# One module for each PostgreSQL that the option pg_config names. The first is the one that is installed.
postgres_sources = files(
  'constant.c', 'explain.c', 'fallback.c', 'hints.c', 'minidump.c', 'module.c', 'opaque.c', 'optimize.c',
  'statement.c', 'workers.c',
  'catalog/collation.c', 'catalog/distribution.c', 'catalog/index.c', 'catalog/partitions.c', 'catalog/provider.c',
  'catalog/relation.c', 'catalog/routines.c', 'catalog/statistics.c',
  'plan/aggregate.c', 'plan/conditions.c', 'plan/cte.c', 'plan/expression.c', 'plan/forced_worker.c',
  'plan/index_scan.c', 'plan/input_order.c', 'plan/join.c', 'plan/leaf_order.c', 'plan/memoize.c',
  'plan/modify.c', 'plan/nearest.c', 'plan/release.c',
  'plan/operators.c', 'plan/ordering.c', 'plan/parallel.c', 'plan/partition.c', 'plan/plan.c', 'plan/scan.c',
  'plan/scope.c', 'plan/selector.c', 'plan/sieve.c', 'plan/sieve_nodes.c', 'plan/stream.c', 'plan/subplan.c', 'plan/table_scan.c', 'plan/tuning.c',
  'plan/window.c',
  'query/aggregate.c', 'query/cte.c', 'query/expression.c', 'query/from.c', 'query/function.c', 'query/group.c',
  'query/index_terms.c', 'query/level.c', 'query/neighbours.c', 'query/operators.c', 'query/origin.c',
  'query/rollup.c', 'query/row_comparison.c', 'query/select.c', 'query/selectivity.c', 'query/setop.c',
  'query/subquery.c', 'query/table.c', 'query/window.c',
  'query/write.c')
postgres_script = files('pg_minke--0.1.sql')
postgres_hosts = []

foreach name : get_option('pg_config')
  pg_config = find_program(name, required: get_option('postgres').disable_auto_if(meson.is_subproject()))
  if not pg_config.found()
    continue
  endif
  facts = run_command(pg_config, '--version', '--includedir-server', '--includedir', '--bindir', '--pkglibdir',
    '--sharedir', check: true).stdout().split('\n')
  major = facts[0].split(' ')[1].split('.')[0]
  is_usable = major.version_compare('>=15') and major.version_compare('<19')
  is_usable = is_usable and import('fs').exists(facts[1] / 'postgres.h')
  if not get_option('postgres').require(is_usable,
      error_message: 'pg_minke needs the server headers of PostgreSQL 15 to 18').allowed()
    continue
  endif

  is_first = postgres_hosts.length() == 0
  module = shared_module(is_first ? 'pg_minke' : 'pg_minke_' + major, postgres_sources,
    name_prefix: '',
    dependencies: translate.partial_dependency(links: true, link_args: true),
    implicit_include_directories: false,
    # PostgreSQL's headers come first, since both projects have an executor/executor.h.
    c_args: ['-isystem', facts[1], '-idirafter', meson.project_source_root(), '-idirafter', facts[2],
      '-idirafter', meson.current_source_dir() / 'compat', '-D_GNU_SOURCE', '-fno-strict-aliasing', '-fwrapv',
      '-DPGDLLEXPORT=__attribute__((visibility("default")))'],
    link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
    override_options: ['c_std=gnu17'],
    gnu_symbol_visibility: 'hidden',
    install: is_first, install_dir: facts[4], install_tag: 'postgres')
  if is_first
    install_data('pg_minke.control', postgres_script, install_dir: facts[5] / 'extension', install_tag: 'postgres')
  endif
  postgres_hosts += {'major': major, 'bindir': facts[3], 'module': module}
endforeach
