#include "dispatch.h"

#ifdef FW_ARM
#include <arm_neon.h>

#define FW_NEON
#define FW_KERNEL fw_kernel_neon
#define FW_KERNEL_NAME "neon"
#include "kernel.h"
#endif
