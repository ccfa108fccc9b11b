test('cost', executable('test_cost', files('test_cost.c'), dependencies: [test_support, gpdbcost]))
