#define FW_SHORT_ROWS
#include "isa_avx2.c"
