# `./dev bench NAME` runs one of these, or one that a folder of tests declares.
benchmark('scorecard', find_program('scorecard.sh'), args: minke, timeout: 0)
benchmark('scaling', find_program('scaling.py'), args: [minke, '--chart', meson.project_build_root() / 'scaling.svg'],
  timeout: 0)
benchmark('threads', find_program('threads.py'), args: minke, timeout: 0)
if with_server
  benchmark('server', find_program('server.py'), args: [minke, minke_server], timeout: 0)
endif
benchmark('tpch', find_program('../../tests/support/with-postgres'), args: [files('../../tests/executor/tpch.py'), minke],
  timeout: 0)
