test('verify',
  executable('test_verify', files('../executor/fixture.c', 'test_verify.c'), dependencies: [test_support, executor]))

# The optimizer has no part in GPORCA's plans, so they test the executor and the verifier.
corpus_script = find_program('corpus.py')
mutate_script = find_program('mutate.py')
test('verify-gporca', corpus_script, suite: 'release', timeout: 120,
  args: [minke, '--plans', 'gporca', '--only', '^(classic|gp7)', '--every', '2', '--trials', '30',
    '--need', 'ok=97', 'with_rows=90'])
test('verify-mutants', mutate_script, args: [minke, '--every', '10', '--need', '85'], suite: 'release', timeout: 120)

test('verify-classic', corpus_script, timeout: 300,
  args: [minke, '--trials', '30', '--need', 'unrefuted=100', 'ok=99.5'])
test('verify-random', find_program('fuzz.py'), args: [minke, '--count', '400', '--trials', '30'], timeout: 300)

benchmark('mutants', mutate_script, args: [minke, '--need', '90'], timeout: 0)
benchmark('partitions', find_program('partitions.py'), args: minke, timeout: 0)
