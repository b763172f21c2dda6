#include "dispatch.h"

#define FW_KERNEL fw_kernel_portable
#define FW_KERNEL_NAME "portable"
#include "kernel.h"
