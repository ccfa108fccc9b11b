/* conda-forge's PostgreSQL was built against a C library that still had this header. */
#include <locale.h>
