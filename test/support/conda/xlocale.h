/* conda-forge's PostgreSQL 18 includes this header, which glibc 2.26 merged into locale.h. */
#include <locale.h>
