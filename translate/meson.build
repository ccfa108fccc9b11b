subdir('bind')
subdir('emit')
translate_sources = bind_sources + emit_sources + files('api.c', 'api_constants.c', 'api_metadata.c', 'api_minidump.c',
  'api_request.c', 'api_tree.c', 'config.c', 'planner.c', 'redact.c', 'redact_values.c', 'setting.c')
translate_uses = [gpopt, gpdbcost, naucrates]

translate = declare_dependency(
  link_with: static_library('translate', translate_sources, dependencies: translate_uses,
    c_args: '-DMINKE_VERSION="@0@"'.format(meson.project_version()), gnu_symbol_visibility: 'hidden'),
  dependencies: translate_uses)
