test('optimizer', find_program('run.py'), args: minke, timeout: 300)
