gpos = declare_dependency(
  link_with: static_library('gpos', files('arena.c', 'bitset.c', 'hash.c', 'parallel.c', 'task.c', 'text.c'),
    include_directories: root, dependencies: [glib, threads], gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: [glib, libm, threads])
