#include "tests/api/jobs.h"
