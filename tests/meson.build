check = dependency('check', include_type: 'system')

foreach folder : ['support', 'gpos', 'dxl', 'md', 'datum', 'scalar', 'partition', 'stats', 'cost', 'optimizer', 'executor',
  'verify', 'api', 'fuzz', 'command', 'mirror', 'postgres']
  subdir(folder)
endforeach
