scalar_notation = declare_dependency(
  link_with: static_library('scalar_notation', files('notation.c', 'routines.c'),
    dependencies: [test_support, naucrates]),
  dependencies: [test_support, naucrates])

test('scalar',
  executable('test_scalar',
    files('test_dxl.c', 'test_eval.c', 'test_logic.c', 'test_properties.c', 'world.c'),
    dependencies: scalar_notation),
  timeout: 600)
