# A folder's tests are one line: test('gpos', executable('test_gpos', files(...), dependencies: [test_support, ...]))
test_support = declare_dependency(
  link_with: static_library('test_support', files('files.c', 'main.c'),
    c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()), dependencies: [gpos, check]),
  dependencies: [gpos, check])

test('support', executable('test_support', 'test_support.c', dependencies: test_support))
