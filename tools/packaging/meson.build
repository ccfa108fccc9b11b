completions = get_option('datadir') / 'bash-completion/completions'
install_data('minke.bash', rename: 'minke', install_dir: completions)
if with_server
  install_symlink('minke-server', pointing_to: 'minke', install_dir: completions)
endif

foreach program : meson.can_run_host_binaries() ? programs : []
  custom_target(output: program.name() + '.1', command: [find_program('manual.py'), program, '@OUTPUT@'],
    install: true, install_dir: get_option('mandir') / 'man1')
endforeach

install_subdir('../../data/minidumps', install_dir: get_option('datadir') / 'minke')
install_subdir('../../docs', install_dir: get_option('datadir') / 'doc/minke')
install_data('../../README.md', '../../CHANGELOG.md', install_dir: get_option('datadir') / 'doc/minke')
