project('minke', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=release', 'b_ndebug=if-release'])

cc = meson.get_compiler('c')
add_project_arguments('-D_POSIX_C_SOURCE=200809L', language: 'c')
add_project_arguments(
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wvla',
    '-Wno-missing-field-initializers', '-fno-semantic-interposition'),
  language: 'c')

root = include_directories('.', 'include')
glib = dependency('glib-2.0', include_type: 'system')
libxml2 = dependency('libxml-2.0', include_type: 'system')
gmp = dependency('gmp')
libm = cc.find_library('m')
threads = dependency('threads')

subdir('gpos')
subdir('naucrates')
subdir('gpdbcost')
subdir('gpopt')
subdir('translate')
subdir('executor')
subdir('tools')
subdir('tests')
