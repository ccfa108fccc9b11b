gpdbcost = declare_dependency(
  link_with: static_library('gpdbcost', files('cost.c', 'parameters.c'),
    include_directories: root, dependencies: [libm], gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: [libm])
