command_environment = {
  'MINKE': minke.full_path(),
  'MINKE_SERVER': with_server ? minke_server.full_path() : '',
  'MINKE_BUILD': meson.project_build_root(),
  'PYTHONDONTWRITEBYTECODE': '1',
}

# The suite "release" is left out under sanitizers.
command_tests = {'command': [], 'explain': [], 'replay': [], 'layers': 'release', 'install': 'release'}
if with_server
  command_tests += {'server': [], 'explorer': 'release', 'docs': 'release'}
endif
foreach name, suite : command_tests
  test(name, find_program('python3'), args: files(f'test_@name@.py'), suite: suite, env: command_environment,
    depends: programs, timeout: 300)
endforeach
