# libminke. Its objects are first linked into one, whose hidden symbols then become local: otherwise the static
# library would bring names such as numeric_add into a host that may have its own.
whole_layers = []
foreach layer : [translate, gpopt, gpdbcost, naucrates, gpos]
  whole_layers += layer.as_link_whole()
endforeach

lto_to_code = get_option('b_lto') ? cc.get_supported_arguments('-flinker-output=nolto-rel') : []
linked_object = custom_target(output: 'linked.o', input: static_library('layers', dependencies: whole_layers),
  command: [cc.cmd_array(), '-r', '-nostdlib', lto_to_code, '-o', '@OUTPUT@', '-Wl,--whole-archive', '@INPUT@'])
sealed_object = custom_target(output: 'minke.o', input: linked_object,
  command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'])

libminke = both_libraries('minke', sealed_object, dependencies: [glib, libxml2, gmp, libm, threads],
  link_language: 'c', soversion: 0, install: true, install_tag: 'library')
install_headers('minke.h')
import('pkgconfig').generate(libminke, name: 'minke', description: 'A cost-based query optimizer that speaks DXL')

minke_dep = declare_dependency(link_with: libminke, include_directories: '.')
meson.override_dependency('minke', minke_dep)
