#define FW_SHORT_ROWS
#include "isa_avx512.c"
